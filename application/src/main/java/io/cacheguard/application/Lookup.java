package io.cacheguard.application;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.store.Ticket;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One key's progress through one read. Each stage hands it on to the next, so only one thread uses it at a time. */
final class Lookup<K, V> {

    /** So many tickets in a row end without a fill only if writes or failures come faster than loads. */
    private static final int MAX_TICKETS = 3;

    final K key;
    final CacheKey id;

    Step step;

    @Nullable
    Answer<V> answer;

    /** Whether the store has bytes for the key that this read cannot use. */
    boolean replacing;

    /** An entry that turned out not to decode. */
    @Nullable
    Entry undecodable;

    /** What this look relies on, if it may use the store. */
    @Nullable
    Trust trust;

    /** What the near cache was at the start of this look, if it keeps copies. */
    NearCache.@Nullable Moment<V> moment;

    /** The ticket of this look, if it has one that its load may fill with. */
    @Nullable
    Grant grant;

    private @Nullable Ticket lastTicket;
    private int tickets;
    private long hash;

    Lookup(K key, CacheKey id, Step step) {
        this.step = step;
        this.key = key;
        this.id = id;
    }

    static List<Flight> flightsLed(List<? extends Lookup<?, ?>> lookups) {
        List<Flight> flights = new ArrayList<>();
        for (Lookup<?, ?> lookup : lookups) {
            if (lookup.step instanceof Step.Lead lead) {
                flights.add(lead.flight());
            }
        }
        return flights;
    }

    /** Filters without a stream, which would cost more than the rest of a stage. */
    static <T> List<T> where(List<T> items, Predicate<T> test) {
        List<T> passed = new ArrayList<>(items.size());
        for (T item : items) {
            if (test.test(item)) {
                passed.add(item);
            }
        }
        return passed;
    }

    long hash() {
        if (hash == 0) {
            hash = KeyVersions.hash(id);
        }
        return hash;
    }

    boolean unsettled() {
        return step instanceof Step.Look;
    }

    @Nullable
    Flight awaitedFlight() {
        if (step instanceof Step.Follow follow) {
            return follow.flight();
        }
        return step instanceof Step.Queue queue ? queue.flight() : null;
    }

    void granted(Grant granted) {
        grant = granted;
        if (!granted.ticket().equals(lastTicket)) {
            lastTicket = granted.ticket();
            tickets++;
        }
    }

    boolean starved() {
        return tickets >= MAX_TICKETS;
    }
}
