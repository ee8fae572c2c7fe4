package io.cacheguard.application;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.cacheguard.domain.store.Ticket;
import java.util.Optional;

/**
 * A claimed ticket, with what the store held and what time it was.
 *
 * @param receivedAt when the claim's reply arrived, on this node's ticker
 */
record Grant(Ticket ticket, Optional<byte[]> stored, long storeMillis, long receivedAt) {

    /** Returns the time on the store's clock, never too late, without comparing that clock with any other. */
    long storeMillisAt(long nanos) {
        return storeMillis + NANOSECONDS.toMillis(nanos - receivedAt);
    }
}
