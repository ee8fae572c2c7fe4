package io.cacheguard.application;

import static java.util.Objects.requireNonNull;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.WaitAbortedException;
import io.cacheguard.domain.store.Ticket;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** This node's flights: at most one per ticket and epoch, and one per key without a ticket. Each lasts a bounded time. */
final class Flights {

    private static final Outcome CLOSED = new Outcome.Aborted(WaitAbortedException.Reason.CLOSED);

    private record Ticketed(Ticket ticket, long epoch) {}

    private final Map<Object, Flight> flights = new ConcurrentHashMap<>();
    private final Map<Ticket, Flight> listening = new ConcurrentHashMap<>();
    private final AtomicLong made = new AtomicLong();
    private volatile boolean closed;

    /** Returns a number below that of every flight made later. */
    long arrival() {
        return made.get();
    }

    /** Joins the flight for the ticket, or for the key if there is no ticket. Whoever finds none makes and leads it. */
    Step board(CacheKey key, @Nullable Grant grant, long arrival) {
        Object id = grant != null ? new Ticketed(grant.ticket(), grant.trust().epoch()) : key;
        Flight fresh = new Flight(key, grant, made.incrementAndGet(), flight -> flights.remove(id, flight));
        Flight running = flights.putIfAbsent(id, fresh);
        if (running != null) {
            return grant != null || running.number > arrival ? new Step.Follow(running) : new Step.Queue(running);
        }
        if (closed) {
            fresh.end(CLOSED);
            return new Step.Follow(fresh);
        }
        return new Step.Lead(fresh);
    }

    /** Lets the flight hear when its ticket is spent. */
    void listen(Flight flight) {
        Ticket ticket = requireNonNull(flight.grant).ticket();
        listening.put(ticket, flight);
        flight.onRetire(() -> listening.remove(ticket, flight));
    }

    void signal(Ticket ticket) {
        Flight flight = listening.get(ticket);
        if (flight != null) {
            flight.signalled.complete(null);
        }
    }

    boolean closed() {
        return closed;
    }

    void close() {
        closed = true;
        flights.values().forEach(flight -> flight.end(CLOSED));
    }
}
