package io.cacheguard.application;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.WaitAbortedException;
import io.cacheguard.domain.outbox.Invalidation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One cache on one node. */
final class Guard<K, V> implements CacheGuard<K, V> {

    final Node node;
    final CacheSpec<K, V> spec;
    final Entries<V> entries;
    final NearCache<K, V> near;
    final ReadPath<K, V> path;
    final Landing<K, V> landing;

    private final Puts<V> puts;

    Guard(Node node, CacheSpec<K, V> spec) {
        this.node = node;
        this.spec = spec;
        this.entries = new Entries<>(node, spec);
        this.near = new NearCache<>(node, spec, entries);
        this.path = new ReadPath<>(node, spec, entries, near, new Leaders<>(node, spec, entries));
        this.landing = new Landing<>(node, entries, near);
        this.puts = new Puts<>(node, entries);
        node.coherence.state.onClear(spec.name(), near::dropAll);
        if (!spec.policy().awaitAcknowledgements()) {
            node.coherence.invalidations.skipAcknowledgements(spec.name());
        }
    }

    @Override
    public String name() {
        return spec.name();
    }

    @Override
    public Answer<V> answer(K key) {
        return answer(key, spec.loader());
    }

    @Override
    public Answer<V> answer(K key, Loader<K, V> loader) {
        UnitOfWork work = node.transactions.current();
        if (work != null) {
            reportPendingWrites(Collections.singleton(key), work);
        }
        Answer<V> copy = nearAnswer(key, work);
        if (copy != null) {
            return copy;
        }
        Lookup<K, V> lookup = lookup(key, work);
        read(List.of(lookup), loader, work).runHere();
        return requireNonNull(lookup.answer);
    }

    @Override
    public Map<K, V> getAll(Collection<? extends K> keys) {
        checkArgument(
                keys.size() <= MAX_BATCH,
                "getAll of cache '%s' was given %s keys; the limit is %s",
                name(),
                keys.size(),
                MAX_BATCH);
        UnitOfWork work = node.transactions.current();
        if (work != null) {
            reportPendingWrites(keys, work);
        }
        // A key without a value holds its place as null until the end, so that the order is kept.
        Map<K, @Nullable V> values = new LinkedHashMap<>();
        List<Lookup<K, V>> missing = new ArrayList<>();
        for (K key : keys) {
            if (!values.containsKey(key)) {
                Answer<V> copy = nearAnswer(key, work);
                values.put(key, copy == null ? null : copy.value().orElse(null));
                if (copy == null) {
                    missing.add(lookup(key, work));
                }
            }
        }
        if (!missing.isEmpty()) {
            read(missing, spec.loader(), work).runHere();
            missing.forEach(
                    lookup -> requireNonNull(lookup.answer).value().ifPresent(value -> values.put(lookup.key, value)));
        }
        values.values().removeIf(Objects::isNull);
        return values;
    }

    @Override
    public void invalidateAll(Collection<? extends K> keys) {
        if (!keys.isEmpty()) {
            finish(invalidating(keys));
        }
    }

    @Override
    public void clear() {
        finish(clearing());
    }

    @Override
    public void put(K key, V value) {
        boolean inTransaction = node.transactions.current() != null;
        finish(putting(key, value, inTransaction ? node.transactions.dataAge() : DataAge.UNKNOWN));
    }

    @Override
    public V write(K key, Supplier<? extends V> write) {
        spec.identify(key);
        DataAge before = node.transactions.dataAge();
        V value;
        try {
            value = requireNonNull(write.get(), "The write returned null; after a deletion, call invalidate");
        } catch (Throwable failure) {
            try {
                invalidate(key);
            } catch (RuntimeException alsoFailed) {
                failure.addSuppressed(alsoFailed);
            }
            throw failure;
        }
        finish(putting(key, value, before));
        return value;
    }

    @Nullable
    Answer<V> nearAnswer(K key, @Nullable UnitOfWork work) {
        Answer<V> copy = written(CacheSpec.present(key), work) ? null : near.get(key);
        if (copy != null) {
            node.events.answered(name(), copy);
        }
        return copy;
    }

    /** A transaction reads its own writes. */
    Lookup<K, V> lookup(K key, @Nullable UnitOfWork work) {
        return new Lookup<>(key, spec.identify(key), written(key, work) ? new Step.LoadAlone() : new Step.Look());
    }

    Read<K, V> read(List<Lookup<K, V>> lookups, Loader<K, V> loader, @Nullable UnitOfWork work) {
        Reader reader = new Reader(
                node.flights.arrival(), node.transactions.dataAge(), work == null || work.readOnly ? null : work);
        return new Read<>(this, requireNonNull(loader, "loader"), reader, lookups);
    }

    CompletionStage<?> invalidating(Collection<? extends K> keys) {
        return writing(
                new Invalidation(
                        name(),
                        keys.stream().map(key -> spec.identify(key).text()).toList()),
                Optional.empty());
    }

    CompletionStage<?> clearing() {
        return writing(Invalidation.ofAll(name()), Optional.empty());
    }

    CompletionStage<?> putting(K key, V value, DataAge before) {
        CacheKey id = spec.identify(key);
        requireNonNull(value, "A value must not be null; after a deletion, call invalidate");
        return writing(new Invalidation(name(), List.of(id.text())), puts.prepare(id, value, before.begun()));
    }

    void requireOpen() {
        if (node.flights.closed()) {
            throw new WaitAbortedException(name(), WaitAbortedException.Reason.CLOSED);
        }
    }

    private CompletionStage<?> writing(Invalidation invalidation, Optional<LaterFill> fill) {
        requireOpen();
        return node.transactions.write(invalidation, fill);
    }

    private void reportPendingWrites(Collection<? extends K> keys, UnitOfWork work) {
        if (!work.readOnly) {
            spec.writeSources().forEach(source -> source.reportPending(keys));
        }
    }

    private boolean written(K key, @Nullable UnitOfWork work) {
        return work != null && work.touches(name()) && work.wrote(spec.identify(key));
    }

    /** An interrupt does not cut this wait short, since the promise of a write rests on it. */
    private static void finish(CompletionStage<?> write) {
        write.toCompletableFuture().join();
    }
}
