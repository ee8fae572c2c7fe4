package io.cacheguard.application;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import io.cacheguard.domain.BatchLoader;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.LoadFailedException;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.event.CacheEvent;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One call of a loader, and how it went: it has either values or a failure. */
record OriginCall<K, V>(
        List<Lookup<K, V>> lookups,
        Map<K, V> values,
        @Nullable Throwable failure,
        Duration took) {

    /** Splits a caller's loads into calls: one if the loader takes batches, or else one for each key. */
    static <K, V> List<List<Lookup<K, V>>> plan(List<Lookup<K, V>> loads, Loader<K, V> loader) {
        return Lists.partition(loads, loader instanceof BatchLoader ? CacheGuard.MAX_BATCH : 1);
    }

    /** Runs the loader on this thread. */
    static <K, V> OriginCall<K, V> make(
            Guard<K, V> guard, Loader<K, V> loader, Caller caller, List<Lookup<K, V>> lookups) {
        Set<K> keys = Collections.unmodifiableSet(new LinkedHashSet<>(Lists.transform(lookups, lookup -> lookup.key)));
        // Only a ticket that has passed the check of its mark shows that the replica has caught up.
        boolean justWritten =
                !guard.spec.policy().replicaLag().isZero() && lookups.stream().anyMatch(lookup -> lookup.grant == null);
        Time time = guard.node.time;
        long start = time.now();
        try {
            return new OriginCall<>(
                    lookups, caller.load(guard, keys, justWritten, () -> load(loader, keys)), null, time.since(start));
        } catch (Throwable failure) {
            if (failure instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            return new OriginCall<>(lookups, Map.of(), failure, time.since(start));
        }
    }

    /** Ends the flights. Throws if the loader did. */
    void land(Guard<K, V> guard) {
        if (failure == null) {
            guard.landing.succeed(lookups, values, took);
            guard.node.events.publish(new CacheEvent.Loaded(guard.name(), lookups.size(), took));
            return;
        }
        // An interrupt is meant for this thread alone, so one of the waiters takes over.
        boolean interrupted = Thread.currentThread().isInterrupted()
                || Throwables.getCausalChain(failure).stream().anyMatch(InterruptedException.class::isInstance);
        guard.landing.giveUp(
                Lookup.flightsLed(lookups), interrupted ? Outcome.Empty.LOOK_AGAIN : new Outcome.Failed(failure));
        guard.node.events.publish(new CacheEvent.LoadFailed(guard.name(), lookups.size(), took, failure));
        Throwables.throwIfInstanceOf(failure, Error.class);
        throw new LoadFailedException(guard.name(), failure);
    }

    private static <K, V> Map<K, V> load(Loader<K, V> loader, Set<K> keys) throws Exception {
        if (keys.size() > 1 && loader instanceof BatchLoader<K, V> batch) {
            return requireNonNull(batch.loadAll(keys), "The loader returned null instead of a map");
        }
        K key = keys.iterator().next();
        return requireNonNull(loader.load(key), "The loader returned null instead of an empty Optional")
                .map(value -> Map.of(key, value))
                .orElse(Map.of());
    }
}
