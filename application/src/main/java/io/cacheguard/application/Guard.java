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
    final Writer<V> writer;
    final Served<K, V> served;

    Guard(Node node, CacheSpec<K, V> spec) {
        this.node = node;
        this.spec = spec;
        this.entries = new Entries<>(node, spec);
        Refreshes refreshes = new Refreshes(node.time);
        Appraisal<K, V> appraisal = new Appraisal<>(node.time, entries, refreshes);
        Optional<KeyFilter<K>> filter = spec.filter().map(settings -> new KeyFilter<>(node, spec, settings));
        this.near = new NearCache<>(node, spec, entries, refreshes);
        this.path = new ReadPath<>(
                node, spec, near, filter, appraisal, new Leaders<>(node, spec, appraisal), new MissStreak());
        this.landing = new Landing<>(node, entries, near);
        this.writer = new Writer<>(
                node, spec.name(), new Puts<>(node, entries, spec.policy().replicaLag()));
        this.served = new Served<>(node, spec.keys(), new Audit<>(this));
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
        return requireNonNull(find(key, loader, Lookup.Refresh.IF_DRAWN));
    }

    @Override
    public Optional<Answer<V>> peek(K key) {
        return Optional.ofNullable(find(key, spec.origin().loader(), Lookup.Refresh.NEVER_LOAD));
    }

    @Override
    public CompletableFuture<Answer<V>> answerAsync(K key) {
        return answerAsync(key, spec.origin().loader());
    }

    @Override
    public CompletableFuture<Answer<V>> answerAsync(K key, Loader<K, V> loader) {
        return findAsync(key, loader, Lookup.Refresh.IF_DRAWN).thenApply(Optional::orElseThrow);
    }

    @Override
    public CompletableFuture<Optional<Answer<V>>> peekAsync(K key) {
        return findAsync(key, spec.origin().loader(), Lookup.Refresh.NEVER_LOAD);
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
                Answer<V> copy = nearAnswer(key, spec.origin().loader(), work);
                answers.put(key, copy);
                if (copy == null) {
                    missing.add(lookup(key, work, Lookup.Refresh.IF_DRAWN));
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
        Writer.finish(writer.invalidate(keys.stream().map(spec::identify).toList()));
    }

    @Override
    public void clear() {
        Writer.finish(writer.clear());
    }

    @Override
    public void put(K key, V value) {
        boolean inTransaction = node.transactions.current() != null;
        requireNonNull(value, "A value must not be null; after a deletion, call invalidate");
        Writer.finish(writer.put(
                spec.identify(key), Optional.of(value), inTransaction ? node.transactions.dataAge() : DataAge.UNKNOWN));
    }

    @Override
    public V write(K key, Supplier<? extends V> write) {
        requireOpen();
        return beginWrite().run(key, write);
    }

    @Override
    public Write<K, V> beginWrite() {
        return new Write<>(writer, spec.keys().inThisScope(), node.transactions.dataAge());
    }

    /** Gets the keys' entries into the store, under the calling thread's context. */
    CompletionStage<Void> readInBackground(List<K> keys, Loader<K, V> loader, Lookup.Refresh refresh) {
        List<Lookup<K, V>> lookups = keys.stream()
                .map(key -> new Lookup<K, V>(key, spec.identify(key), new Step.Look(), refresh))
                .toList();
        return Drivers.on(node.background.underThisContext(), backgroundRead(lookups, loader));
    }

    Read<K, V> backgroundRead(List<Lookup<K, V>> lookups, Loader<K, V> loader) {
        return new Read<>(this, loader, readerElsewhere(true), lookups);
    }

    void requireOpen() {
        if (node.flights.closed()) {
            throw new WaitAbortedException(name(), WaitAbortedException.Reason.CLOSED);
        }
    }

    private @Nullable Answer<V> find(K key, Loader<K, V> loader, Lookup.Refresh refresh) {
        UnitOfWork work = node.transactions.current();
        if (work != null) {
            reportPendingWrites(Collections.singleton(key), work);
        }
        Answer<V> copy = nearAnswer(key, loader, work);
        if (copy != null) {
            return copy;
        }
        Lookup<K, V> lookup = lookup(key, work, refresh);
        Drivers.onThisThread(read(List.of(lookup), loader, work));
        return lookup.answer;
    }

    private CompletableFuture<Optional<Answer<V>>> findAsync(K key, Loader<K, V> loader, Lookup.Refresh refresh) {
        Keys.present(key);
        if (node.transactions.current() != null) {
            return Stages.start(() -> completedFuture(Optional.ofNullable(find(key, loader, refresh))));
        }
        Answer<V> copy = nearAnswer(key, loader, null);
        if (copy != null) {
            return completedFuture(Optional.of(copy));
        }
        Lookup<K, V> lookup = lookup(key, null, refresh);
        Background.Strand strand = node.background.underThisContext();
        // Unless something carries it, only this thread is in the key's scope.
        boolean here = spec.keys().scoped() && !node.background.carriesContext() && !lookup.peeking();
        return (here
                        ? Drivers.onThisThreadThen(strand, read(List.of(lookup), loader, null))
                        : Drivers.on(strand, new Read<>(this, loader, readerElsewhere(false), List.of(lookup))))
                .thenApply(_ -> Optional.ofNullable(lookup.answer));
    }

    @Nullable
    Answer<V> nearAnswer(K key, Loader<K, V> loader, @Nullable UnitOfWork work) {
        Answer<V> copy = written(Keys.present(key), work) ? null : near.get(key);
        if (copy != null) {
            served.note(key, null, copy, loader);
        }
        return copy;
    }

    /** A transaction reads its own writes. */
    Lookup<K, V> lookup(K key, @Nullable UnitOfWork work, Lookup.Refresh refresh) {
        return new Lookup<>(
                key, spec.identify(key), written(key, work) ? new Step.LoadAlone() : new Step.Look(), refresh);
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

    private Reader readerElsewhere(boolean background) {
        return new Reader(
                node.flights.arrival(),
                () -> DataAge.of(Snapshot.NONE, node.time.now()),
                null,
                background,
                Caller.detached(!background));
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
