package io.cacheguard.application;

import static java.util.Objects.requireNonNull;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.Source;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides what the bytes that a lookup found in the store mean for it. */
record Appraisal<K, V>(Time time, Entries<V> entries, Refreshes refreshes) {

    /** Settles the lookup if it can use the entry, and else notes what the entry is still good for. */
    void offer(Lookup<K, V> lookup, Optional<byte[]> stored) {
        lookup.replacing = stored.isPresent();
        Trust trust = requireNonNull(lookup.trust);
        Entry entry = entries.find(stored, trust).orElse(null);
        if (entry == null || !isNew(lookup, entry)) {
            return;
        }
        long now = now(trust);
        Freshness.State state = entries.freshness.of(entry, now);
        if (state == Freshness.State.FRESH && (lookup.refreshing || !refreshWanted(lookup, entry, now))) {
            lookup.step = new Step.Hit(entry);
        } else if (state == Freshness.State.IN_GRACE
                && !lookup.refreshing
                && lookup.refresh == Lookup.Refresh.IF_DRAWN) {
            lookup.step = new Step.Stale(entry, refreshes.dueInGrace(lookup.hash(), Freshness.refreshTime(entry)));
        } else {
            lookup.previous = entry;
            lookup.refreshing = state == Freshness.State.FRESH;
        }
    }

    /** Returns an entry that makes the lookup's load needless. */
    Optional<Entry> replacement(Lookup<K, V> lookup, Optional<byte[]> stored) {
        return fresh(stored, requireNonNull(lookup.trust)).filter(entry -> isNew(lookup, entry));
    }

    /** Returns the entry in the bytes, if it is fresh. */
    Optional<Entry> fresh(Optional<byte[]> stored, Trust trust) {
        return entries.find(stored, trust)
                .filter(entry -> entries.freshness.of(entry, now(trust)) == Freshness.State.FRESH);
    }

    /** Returns what the entry that the lookup set out to replace is still good for, or null. */
    @Nullable
    Answer<V> previous(Lookup<K, V> lookup) {
        Entry entry = lookup.previous;
        if (entry == null || lookup.trust == null) {
            return null;
        }
        return switch (entries.freshness.of(entry, now(lookup.trust))) {
            case FRESH -> entries.answer(entry, Source.STORE);
            case IN_GRACE, FOR_ERRORS -> entries.answer(entry, Source.STALE);
            case USELESS -> null;
        };
    }

    /** Tells whether the lookup has not already failed to decode the entry, or set out to replace it. */
    private boolean isNew(Lookup<K, V> lookup, Entry entry) {
        return !entry.equals(lookup.undecodable) && !entry.equals(lookup.previous);
    }

    private boolean refreshWanted(Lookup<K, V> lookup, Entry entry, long now) {
        long remaining = entry.expiry() - now;
        return switch (lookup.refresh) {
            case IF_PIN_ENDS -> entries.lifetimes.tooShortForPin(lookup.id, remaining);
            case NEVER_LOAD -> false;
            case ALWAYS -> true;
            case IF_DRAWN ->
                remaining <= entries.freshness.refreshWindow(entry)
                        && refreshes.drawnAtStore(lookup.hash(), remaining, Freshness.refreshTime(entry));
        };
    }

    private long now(Trust trust) {
        return trust.clock().latestMillisAt(time.now());
    }
}
