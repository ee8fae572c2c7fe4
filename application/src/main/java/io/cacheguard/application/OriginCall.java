package io.cacheguard.application;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import io.cacheguard.domain.Answer;
import io.cacheguard.domain.BatchLoader;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.CacheGuardException;
import io.cacheguard.domain.LoadFailedException;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.OverloadedException;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.event.CacheEvent;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One call of a loader: admitted, then run, then landed. */
final class OriginCall<K, V> {

    final List<Lookup<K, V>> lookups;

    private final Guard<K, V> guard;
    private final Time time;
    private final Admission admission;
    private Map<K, V> values = Map.of();
    private @Nullable Throwable thrown;
    private Duration took = Duration.ZERO;

    OriginCall(Guard<K, V> guard, List<Lookup<K, V>> lookups) {
        this.guard = guard;
        this.lookups = lookups;
        this.time = guard.node.time;
        this.admission = new Admission(guard.spec.origin().limit(), guard.name(), time);
    }

    /** Splits a caller's loads into calls: one if the loader takes batches, or else one for each key. */
    static <K, V> List<List<Lookup<K, V>>> plan(List<Lookup<K, V>> loads, Loader<K, V> loader) {
        return Lists.partition(loads, loader instanceof BatchLoader ? CacheGuard.MAX_BATCH : 1);
    }

    /** Asks the origin limit. Running loads may be waiting for a caller that is a loader or holds a connection. */
    CompletableFuture<?> admit(Caller caller, boolean holdsConnection) {
        if (caller.inLoader() || holdsConnection) {
            admission.waive();
        }
        Lookup.flightsLed(lookups).forEach(flight -> Stages.always(flight.neededByLoader, admission::waive));
        admission.request(
                lookups.stream().allMatch(lookup -> lookup.refreshing && lookup.refresh == Lookup.Refresh.IF_DRAWN),
                caller.admittedBy(guard.spec.origin().limit()));
        return admission.verdict;
    }

    /** Runs the loader on this thread, unless the call was shed. */
    void run(Loader<K, V> loader, Caller caller) {
        if (admission.verdict.join().isPresent()) {
            admission.cancel();
            return;
        }
        Set<K> keys = Collections.unmodifiableSet(new LinkedHashSet<>(Lists.transform(lookups, lookup -> lookup.key)));
        // Only a ticket that has passed the check of its mark shows that the replica has caught up.
        boolean justWritten =
                !guard.spec.policy().replicaLag().isZero() && lookups.stream().anyMatch(lookup -> lookup.grant == null);
        long start = time.now();
        try {
            values = caller.load(guard, keys, justWritten, () -> load(loader, keys));
        } catch (Throwable failure) {
            thrown = failure;
            if (failure instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
        }
        took = time.since(start);
        if (thrown != null && interrupted(thrown)) {
            admission.cancel();
        } else {
            admission.ran(thrown);
        }
    }

    /** Ends the flights, and returns the failure if there are no values. */
    Optional<CacheGuardException> land() {
        Optional<OverloadedException> shed = admission.verdict.join();
        Events events = guard.node.events;
        if (shed.isPresent()) {
            // Those who wait for a refresh that did not wait its turn deserve a turn of their own.
            boolean refresh = lookups.stream().allMatch(lookup -> lookup.refreshing);
            guard.landing.giveUp(
                    Lookup.flightsLed(lookups), refresh ? Outcome.Empty.LOOK_AGAIN : new Outcome.Shed(shed.get()));
            events.publish(new CacheEvent.Shed(guard.name(), lookups.size()));
            return Optional.of(shed.get());
        }
        if (thrown == null) {
            guard.landing.succeed(lookups, values, took);
            events.publish(new CacheEvent.Loaded(guard.name(), lookups.size(), took));
            return Optional.empty();
        }
        // An interrupt is meant for this thread alone, so one of the waiters takes over.
        guard.landing.giveUp(
                Lookup.flightsLed(lookups),
                interrupted(thrown) ? Outcome.Empty.LOOK_AGAIN : new Outcome.Failed(thrown));
        events.publish(new CacheEvent.LoadFailed(guard.name(), lookups.size(), took, thrown));
        Throwables.throwIfInstanceOf(thrown, Error.class);
        return Optional.of(new LoadFailedException(guard.name(), thrown));
    }

    Answer<V> answer(Lookup<K, V> lookup) {
        return new Answer<>(Optional.ofNullable(values.get(lookup.key)), Source.ORIGIN);
    }

    void cancel() {
        admission.cancel();
    }

    private static boolean interrupted(Throwable failure) {
        return Thread.currentThread().isInterrupted()
                || Throwables.getCausalChain(failure).stream().anyMatch(InterruptedException.class::isInstance);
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
