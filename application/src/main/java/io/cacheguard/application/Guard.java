package io.cacheguard.application;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.WaitAbortedException;
import io.cacheguard.domain.transaction.Snapshot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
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
    final Writer<K, V> writer;

    Guard(Node node, CacheSpec<K, V> spec) {
        this.node = node;
        this.spec = spec;
        this.entries = new Entries<>(node, spec);
        Refreshes refreshes = new Refreshes(node.time);
        Appraisal<K, V> appraisal = new Appraisal<>(node.time, entries, refreshes);
        Optional<KeyFilter<K>> filter = spec.filter().map(settings -> new KeyFilter<>(node, spec, settings));
        this.near = new NearCache<>(node, spec, entries, refreshes);
        this.path = new ReadPath<>(node, spec, near, filter, appraisal, new Leaders<>(node, spec, appraisal));
        this.landing = new Landing<>(node, entries, near);
        this.writer = new Writer<>(node, spec, new Puts<>(node, entries));
        node.coherence.state.watch(
                spec.name(), new LocalState.Watcher(hash -> filter.ifPresent(keys -> keys.add(hash)), () -> {
                    filter.ifPresent(KeyFilter::reset);
                    near.dropAll();
                }));
        filter.ifPresent(KeyFilter::reset);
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
        return answer(key, spec.origin().loader());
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
        Drivers.onThisThread(read(List.of(lookup), loader, work));
        return requireNonNull(lookup.answer);
    }

    @Override
    public CompletableFuture<Answer<V>> answerAsync(K key) {
        CacheSpec.present(key);
        if (node.transactions.current() != null) {
            return Stages.start(() -> completedFuture(answer(key)));
        }
        Answer<V> copy = nearAnswer(key, null);
        if (copy != null) {
            return completedFuture(copy);
        }
        Lookup<K, V> lookup = lookup(key, null);
        return readElsewhere(List.of(lookup), spec.origin().loader(), false)
                .thenApply(unused -> requireNonNull(lookup.answer));
    }

    @Override
    public Map<K, Answer<V>> answerAll(Collection<? extends K> keys) {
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
        // A missing key holds its place as null, so that the order is kept.
        Map<K, @Nullable Answer<V>> answers = new LinkedHashMap<>();
        List<Lookup<K, V>> missing = new ArrayList<>();
        for (K key : keys) {
            if (!answers.containsKey(key)) {
                Answer<V> copy = nearAnswer(key, work);
                answers.put(key, copy);
                if (copy == null) {
                    missing.add(lookup(key, work));
                }
            }
        }
        if (!missing.isEmpty()) {
            Drivers.onThisThread(read(missing, spec.origin().loader(), work));
            missing.forEach(lookup -> answers.put(lookup.key, lookup.answer));
        }
        return answers;
    }

    @Override
    public void invalidateAll(Collection<? extends K> keys) {
        Writer.finish(writer.invalidate(keys));
    }

    @Override
    public void clear() {
        Writer.finish(writer.clear());
    }

    @Override
    public void put(K key, V value) {
        boolean inTransaction = node.transactions.current() != null;
        Writer.finish(writer.put(key, value, inTransaction ? node.transactions.dataAge() : DataAge.UNKNOWN));
    }

    @Override
    public V write(K key, Supplier<? extends V> write) {
        requireOpen();
        return writer.write(key, write);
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
        return new Lookup<>(
                key,
                spec.identify(key),
                written(key, work) ? new Step.LoadAlone() : new Step.Look(),
                Lookup.Refresh.IF_DRAWN);
    }

    Read<K, V> read(List<Lookup<K, V>> lookups, Loader<K, V> loader, @Nullable UnitOfWork work) {
        Reader reader = new Reader(
                node.flights.arrival(),
                node.transactions::dataAge,
                work == null || work.readOnly ? null : work,
                false,
                Caller.current());
        return new Read<>(this, requireNonNull(loader, "loader"), reader, lookups);
    }

    /** Gets the keys' entries into the store, under the calling thread's context. */
    CompletionStage<Void> readInBackground(List<K> keys, Loader<K, V> loader, Lookup.Refresh refresh) {
        return readElsewhere(
                keys.stream()
                        .map(key -> new Lookup<K, V>(key, spec.identify(key), new Step.Look(), refresh))
                        .toList(),
                loader,
                true);
    }

    private CompletableFuture<Void> readElsewhere(List<Lookup<K, V>> lookups, Loader<K, V> loader, boolean background) {
        Reader reader = new Reader(
                node.flights.arrival(),
                () -> DataAge.of(Snapshot.NONE, node.time.now()),
                null,
                background,
                Caller.detached(!background));
        return Drivers.on(node.background.underThisContext(), new Read<>(this, loader, reader, lookups));
    }

    void requireOpen() {
        if (node.flights.closed()) {
            throw new WaitAbortedException(name(), WaitAbortedException.Reason.CLOSED);
        }
    }

    private void reportPendingWrites(Collection<? extends K> keys, UnitOfWork work) {
        if (!work.readOnly) {
            spec.origin().writeSources().forEach(source -> source.reportPending(keys));
        }
    }

    private boolean written(K key, @Nullable UnitOfWork work) {
        return work != null && work.touches(name()) && work.wrote(spec.identify(key));
    }
}
