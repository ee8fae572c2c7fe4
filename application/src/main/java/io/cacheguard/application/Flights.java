package io.cacheguard.application;

import static java.util.Objects.requireNonNull;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.WaitAbortedException;
import io.cacheguard.domain.store.Ticket;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** This node's flights: at most one per ticket and epoch, and one per key without a ticket. Each lasts a bounded time. */
final class Flights {

    private static final Outcome CLOSED = new Outcome.Aborted(WaitAbortedException.Reason.CLOSED);

    private record Ticketed(Ticket ticket, long epoch) {}

    /** A flight for a key that has no entry, and what its leader had heard before it looked. */
    private record Miss(Flight flight, NearCache.Moment<?> moment) {}

    final SpentTickets spent = new SpentTickets();

    private final Map<Object, Flight> flights = new ConcurrentHashMap<>();
    private final Map<CacheKey, Miss> misses = new ConcurrentHashMap<>();
    private final Map<Ticket, Flight> listening = new ConcurrentHashMap<>();
    private final AtomicLong made = new AtomicLong();
    private volatile boolean closed;

    /** Returns a number below that of every flight made later. */
    long arrival() {
        return made.get();
    }

    /**
     * Returns a flight that a trusted lookup may join without asking the store: this node has heard of no write since its
     * leader looked. The lookup's own moment cannot show that, as it is from before the node was found to be trusted.
     */
    @Nullable
    <K, V> Flight stillCurrent(Lookup<K, V> lookup, NearCache<K, V> near) {
        Miss miss = misses.isEmpty() || lookup.starved() ? null : misses.get(lookup.id);
        return miss != null
                        && miss.moment().equals(near.moment(lookup.hash()))
                        && !miss.flight().outcome.isDone()
                ? miss.flight()
                : null;
    }

    /** Joins the flight for the ticket, or for the key if there is no ticket. Whoever finds none makes and leads it. */
    void board(Lookup<?, ?> lookup, long arrival) {
        Grant grant = lookup.grant;
        Object id = grant != null ? new Ticketed(grant.ticket(), grant.trust().epoch()) : lookup.id;
        Flight fresh = new Flight(lookup.id, grant, made.incrementAndGet(), flight -> {
            if (grant != null) {
                spent.note(grant.ticket());
            }
            flights.remove(id, flight);
        });
        Flight running = flights.putIfAbsent(id, fresh);
        if (running == null && !closed) {
            lookup.step = new Step.Lead(fresh);
            if (grant != null && lookup.previous == null) {
                noteMiss(new Miss(fresh, requireNonNull(lookup.moment)));
            }
        } else if (running == null) {
            fresh.end(CLOSED);
            lookup.follow(fresh);
        } else if (grant != null || running.number > arrival) {
            lookup.follow(running);
        } else {
            lookup.step = new Step.Queue(running);
        }
    }

    /** Lets the flight hear when its ticket is spent. */
    void listen(Flight flight) {
        Ticket ticket = requireNonNull(flight.grant).ticket();
        listening.put(ticket, flight);
        flight.onRetire(() -> listening.remove(ticket, flight));
    }

    void signal(Ticket ticket) {
        spent.note(ticket);
        Flight flight = listening.get(ticket);
        if (flight != null) {
            flight.signalled.complete(null);
        }
    }

    boolean closed() {
        return closed;
    }

    /** Returns the tickets that other nodes would go on waiting for. */
    Map<CacheKey, Ticket> close() {
        closed = true;
        Map<CacheKey, Ticket> ahead = new HashMap<>();
        for (Flight flight : flights.values()) {
            if (flight.ahead && !flight.outcome.isDone()) {
                ahead.put(flight.key, requireNonNull(flight.grant).ticket());
            }
            flight.end(CLOSED);
        }
        return ahead;
    }

    private void noteMiss(Miss miss) {
        misses.put(miss.flight().key, miss);
        miss.flight().onRetire(() -> misses.remove(miss.flight().key, miss));
    }
}
