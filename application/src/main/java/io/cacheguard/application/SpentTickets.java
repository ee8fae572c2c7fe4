package io.cacheguard.application;

import io.cacheguard.domain.store.Ticket;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Remembers which tickets this node has seen spent lately, for a claim whose reply was overtaken by that news. Tickets share
 * places, so it may say yes in error, but never no.
 */
final class SpentTickets {

    private static final int PLACES = 1 << 14;

    private final AtomicLong noted = new AtomicLong();
    private final AtomicLongArray lastNoted = new AtomicLongArray(PLACES);

    /** To be taken before the claim is sent. */
    long now() {
        return noted.get();
    }

    void note(Ticket ticket) {
        lastNoted.accumulateAndGet(place(ticket), noted.incrementAndGet(), Math::max);
    }

    boolean perhapsSince(Ticket ticket, long then) {
        return lastNoted.get(place(ticket)) > then;
    }

    private static int place(Ticket ticket) {
        return ticket.id().hashCode() & (PLACES - 1);
    }
}
