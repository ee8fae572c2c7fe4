package io.cacheguard.application;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import io.cacheguard.domain.Answer;
import io.cacheguard.domain.AsyncLoader;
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
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** One call of a loader: admitted, then run, then landed. */
final class OriginCall<K, V> {

    final List<Lookup<K, V>> lookups;

    private final Guard<K, V> guard;
    private final Time time;
    private final Admission admission;
    private Map<K, V> values = Map.of();
    private @Nullable Throwable thrown;
    private boolean interrupted;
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

    /** Calls the loader on this thread, unless the call was shed. Gives the end of the load, and never fails. */
    CompletableFuture<?> run(Loader<K, V> loader, Caller caller) {
        if (admission.verdict.join().isPresent()) {
            admission.cancel();
            return admission.verdict;
        }
        if (!guard.spec.keys().inScope(lookups.get(0).id)) {
            throw new IllegalStateException(
                    ("A load of cache '%s' would have run outside its key's scope. Carry the scope to"
                                    + " background threads with the builder's context, or in Spring with a TaskDecorator.")
                            .formatted(guard.name()));
        }
        CompletableFuture<Void> ended = new CompletableFuture<>();
        long start = time.now();
        guard.node.observer.observe(guard.name(), lookups.size(), () -> {
            CompletableFuture<Map<K, V>> load = begin(loader, caller);
            boolean interruptedHere = Thread.currentThread().isInterrupted();
            Stages.whenDone(load, (loaded, failure) -> {
                took = time.since(start);
                end(loaded, failure, interruptedHere);
                ended.complete(null);
            });
            return load;
        });
        return ended;
    }

    private CompletableFuture<Map<K, V>> begin(Loader<K, V> loader, Caller caller) {
        Set<K> keys = Collections.unmodifiableSet(new LinkedHashSet<>(Lists.transform(lookups, lookup -> lookup.key)));
        // Only a ticket that has passed the check of its mark shows that the replica has caught up.
        boolean justWritten =
                !guard.spec.policy().replicaLag().isZero() && lookups.stream().anyMatch(lookup -> lookup.grant == null);
        try {
            return caller.load(guard, keys, justWritten, () -> load(loader, keys))
                    .thenApply(loaded -> {
                        lookups.forEach(lookup -> lookup.withheld =
                                !loader.keeps(lookup.key, Optional.ofNullable(loaded.get(lookup.key))));
                        return loaded;
                    });
        } catch (Throwable failure) {
            if (failure instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            // Wrapped as a stage would wrap it, so that a loader's own CompletionException comes out whole.
            return failedFuture(new CompletionException(failure));
        }
    }

    private void end(Map<K, V> loaded, @Nullable Throwable failure, boolean interruptedHere) {
        thrown = failure;
        interrupted = failure != null
                && (interruptedHere
                        || Throwables.getCausalChain(failure).stream()
                                .anyMatch(InterruptedException.class::isInstance));
        if (failure == null) {
            values = loaded;
        }
        if (interrupted) {
            admission.cancel();
        } else {
            admission.ran(failure);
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
                Lookup.flightsLed(lookups), interrupted ? Outcome.Empty.LOOK_AGAIN : new Outcome.Failed(thrown));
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

    private static <K, V> CompletableFuture<Map<K, V>> load(Loader<K, V> loader, Set<K> keys) throws Exception {
        if (keys.size() > 1 && loader instanceof BatchLoader<K, V> batch) {
            return completedFuture(requireNonNull(batch.loadAll(keys), "The loader returned null instead of a map"));
        }
        K key = keys.iterator().next();
        return (loader instanceof AsyncLoader<K, V> async
                        ? async.loadAsync(key).toCompletableFuture()
                        : completedFuture(loader.load(key)))
                .thenApply(found -> requireNonNull(found, "The loader returned null instead of an empty Optional")
                        .map(value -> Map.of(key, value))
                        .orElse(Map.of()));
    }
}
