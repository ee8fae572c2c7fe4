package io.cacheguard.application;

import io.cacheguard.domain.BackendException;
import java.util.concurrent.CompletionStage;

/** What a read may rely on, having found that its node holds a lease. */
record Trust(long epoch, RosterClock clock, Lease lease, int connection) {

    /** Fails the reply if it may have come from another server than the one that the lease is with. */
    <T> CompletionStage<T> vouchFor(CompletionStage<T> reply) {
        return reply.thenApply(value -> {
            requireSameServer();
            return value;
        });
    }

    void requireSameServer() {
        if (lease.connection() != connection) {
            throw new BackendException("The connection to the store was lost during the call");
        }
    }

    /** Tells whether data that is as old as the local time includes the write with that mark, and the last clear. */
    boolean includes(long mark, long nanos) {
        return Math.max(mark, epoch) < clock.microsAt(nanos);
    }
}
