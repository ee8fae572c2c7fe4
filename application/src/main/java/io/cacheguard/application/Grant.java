package io.cacheguard.application;

import io.cacheguard.domain.store.Claimed;
import io.cacheguard.domain.store.Ticket;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A claimed ticket, with what the store held at the time, who had its head start, and the trust under which it was claimed. */
record Grant(Ticket ticket, Optional<byte[]> stored, Optional<String> ahead, Trust trust) {

    static Optional<Grant> of(Claimed reply, Trust trust) {
        return reply.ticket().map(ticket -> new Grant(ticket, reply.bytes(), reply.ahead(), trust));
    }

    boolean sameAs(@Nullable Grant other) {
        return other != null && ticket.equals(other.ticket) && trust.epoch() == other.trust.epoch();
    }
}
