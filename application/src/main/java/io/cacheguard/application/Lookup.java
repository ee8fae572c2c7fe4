package io.cacheguard.application;

import static java.util.Objects.requireNonNull;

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

    /** Whether an entry that is still fresh is loaded again. */
    enum Refresh {
        /** No, and neither is one that is missing. */
        NEVER_LOAD,
        /** Only if the key is pinned, and its entry would not last until the next refresh. */
        IF_PIN_ENDS,
        /** If it is about to expire, and this lookup is drawn. */
        IF_DRAWN,
        ALWAYS
    }

    final K key;
    final CacheKey id;
    final Refresh refresh;

    Step step;

    @Nullable
    Answer<V> answer;

    /** Whether the store has bytes for the key that this read cannot use. */
    boolean replacing;

    /** The entry that this lookup set out to replace, which may stand in if that fails. */
    @Nullable
    Entry previous;

    /** Whether that entry was still fresh, so that this lookup need not wait for anybody. */
    boolean refreshing;

    /** Whether the key filter denied the key, and it is being checked all the same. */
    boolean doubted;

    /** Whether the loader has asked for its result not to be cached. */
    boolean withheld;

    /** An entry that turned out not to decode. */
    @Nullable
    Entry undecodable;

    /** What this look relies on, if it may use the store. */
    @Nullable
    Trust trust;

    /** What this node had heard about the key at the start of this look. */
    NearCache.@Nullable Moment<V> moment;

    /** The ticket of this look, if it has one that its load may fill with. */
    @Nullable
    Grant grant;

    /** Where {@link SpentTickets} stood when that ticket was asked for. */
    long spentBeforeClaim;

    private @Nullable Ticket lastTicket;
    private int tickets;
    private long hash;

    Lookup(K key, CacheKey id, Step step, Refresh refresh) {
        this.refresh = refresh;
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

    /** Filters without a stream, which would cost more than the rest of a stage. The result must not be changed. */
    static <T> List<T> where(List<T> items, Predicate<T> test) {
        if (items.size() == 1) {
            return test.test(items.get(0)) ? items : List.of();
        }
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

    boolean peeking() {
        return refresh == Refresh.NEVER_LOAD;
    }

    boolean done() {
        return step instanceof Step.Done;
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

    void beginLook(@Nullable Trust current) {
        trust = current;
        grant = null;
        previous = null;
        refreshing = false;
    }

    void granted(Grant granted) {
        grant = granted;
        count(granted.ticket());
    }

    void follow(Flight flight) {
        step = refreshing ? new Step.Hit(requireNonNull(previous)) : new Step.Follow(flight);
        Grant followed = flight.grant;
        if (followed != null) {
            count(followed.ticket());
        }
    }

    boolean starved() {
        return tickets >= MAX_TICKETS;
    }

    private void count(Ticket ticket) {
        if (!ticket.equals(lastTicket)) {
            lastTicket = ticket;
            tickets++;
        }
    }
}
