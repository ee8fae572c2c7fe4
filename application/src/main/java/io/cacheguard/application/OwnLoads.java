package io.cacheguard.application;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import io.cacheguard.domain.Answer;
import io.cacheguard.domain.BatchLoader;
import io.cacheguard.domain.LoadFailedException;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.event.CacheEvent;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;

/** Runs the loads that fall to one caller, on its thread, and ends the flights that it leads however they go. */
record OwnLoads<K, V>(Guard<K, V> guard, Loader<K, V> loader, Caller caller) {

    void run(List<Lookup<K, V>> lookups, BiConsumer<Lookup<K, V>, Answer<V>> settle) {
        List<Lookup<K, V>> own = Lookup.where(
                lookups, lookup -> lookup.step instanceof Step.Lead || lookup.step instanceof Step.LoadAlone);
        if (own.isEmpty()) {
            return;
        }
        List<Flight> led = Lookup.flightsLed(own);
        led.forEach(flight -> flight.leader = caller);
        try {
            for (List<Lookup<K, V>> call : Lists.partition(own, loader instanceof BatchLoader ? own.size() : 1)) {
                Map<K, V> values = load(call);
                call.forEach(lookup -> settle.accept(
                        lookup, new Answer<>(Optional.ofNullable(values.get(lookup.key)), Source.ORIGIN)));
            }
        } finally {
            guard.landing.giveUp(Lookup.where(led, flight -> !flight.outcome.isDone()), Outcome.Empty.LOOK_AGAIN);
        }
    }

    private Map<K, V> load(List<Lookup<K, V>> call) {
        Set<K> keys = Collections.unmodifiableSet(new LinkedHashSet<>(Lists.transform(call, lookup -> lookup.key)));
        long start = guard.node.time.now();
        Map<K, V> values;
        try {
            values = caller.load(guard, keys, () -> callLoader(keys));
        } catch (Throwable cause) {
            throw fail(call, guard.node.time.since(start), cause);
        }
        Duration took = guard.node.time.since(start);
        Map<Flight, Optional<V>> results = new LinkedHashMap<>();
        for (Lookup<K, V> lookup : call) {
            if (lookup.step instanceof Step.Lead lead) {
                results.put(lead.flight(), Optional.ofNullable(values.get(lookup.key)));
            }
        }
        guard.landing.succeed(results, took);
        guard.node.events.publish(new CacheEvent.Loaded(guard.name(), keys.size(), took));
        return values;
    }

    private Map<K, V> callLoader(Set<K> keys) throws Exception {
        if (keys.size() > 1 && loader instanceof BatchLoader<K, V> batch) {
            return requireNonNull(batch.loadAll(keys), "The loader returned null instead of a map");
        }
        K key = keys.iterator().next();
        return requireNonNull(loader.load(key), "The loader returned null instead of an empty Optional")
                .map(value -> Map.of(key, value))
                .orElse(Map.of());
    }

    private LoadFailedException fail(List<Lookup<K, V>> call, Duration took, Throwable cause) {
        // An interrupt is meant for this thread alone, so one of the waiters takes over.
        boolean interrupted = Thread.currentThread().isInterrupted()
                || Throwables.getCausalChain(cause).stream().anyMatch(InterruptedException.class::isInstance);
        guard.landing.giveUp(
                Lookup.flightsLed(call), interrupted ? Outcome.Empty.LOOK_AGAIN : new Outcome.Failed(cause));
        guard.node.events.publish(new CacheEvent.LoadFailed(guard.name(), call.size(), took, cause));
        if (cause instanceof InterruptedException) {
            Thread.currentThread().interrupt();
        }
        Throwables.throwIfInstanceOf(cause, Error.class);
        return new LoadFailedException(guard.name(), cause);
    }
}
