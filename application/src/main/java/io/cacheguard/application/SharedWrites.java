package io.cacheguard.application;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.common.collect.Lists;
import io.cacheguard.application.SharedChange.Clear;
import io.cacheguard.application.SharedChange.Evict;
import io.cacheguard.application.SharedChange.Put;
import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.Subscription;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.SharedStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finishes this node's writes of shared keys. Those that do not reach the store go to the outbox, if there is one, and are retried
 * from memory. Until they have arrived, the node reads no shared key.
 */
final class SharedWrites implements Subscription {
    private static final Logger LOG = LoggerFactory.getLogger(CacheGuards.class);
    static final Duration RETRY_AFTER = Duration.ofMillis(100);

    private final Node node;
    private final SharedDelivery delivery;

    /** Waits out a stall, as the cache's owner would. In a known outage the store's usual timeout holds instead. */
    private final Breaker patient;

    private final Sleeper sleeper;
    private final SingleRun retries = new SingleRun(this::retryOnce);
    private final SharedChanges undelivered = new SharedChanges();
    private volatile boolean none = true;

    SharedWrites(Node node, SharedDelivery delivery, Breaker patient) {
        this.node = node;
        this.delivery = delivery;
        this.patient = patient;
        this.sleeper = new Sleeper(node.time);
    }

    boolean allDelivered() {
        return none;
    }

    /**
     * Gives whether any key had a value, and never fails.
     *
     * @param rows the outbox rows that hold the changes, if any; null if the outbox is not to hear of them
     */
    CompletionStage<Boolean> finish(List<SharedChange> changes, long writer, @Nullable List<String> rows) {
        if (changes.isEmpty()) {
            return completedFuture(false);
        }
        Invalidations outbox = node.coherence.invalidations;
        boolean away = node.coherence.storeAway();
        long start = node.time.now();
        if (!none) {
            // The retry of an earlier write would undo these, so they are retried after it too.
            defer(Lookup.where(
                    changes,
                    change ->
                            change instanceof Clear || isPending(change.target().key())));
        }
        CompletionStage<Boolean> attempt = away && outbox.hasOutbox()
                ? failedFuture(new BackendException("The store is out of reach"))
                : delivery.deliver(job(changes, writer), away ? node.storeBreaker : patient);
        return attempt.handle((existed, failure) -> {
                    report(changes, failure == null, start);
                    if (failure == null) {
                        outbox.forget(requireNonNullElse(rows, List.of()));
                        return completedFuture(existed);
                    }
                    if (none && !node.coherence.storeAway()) {
                        LOG.warn(
                                "A write to a cache did not arrive, and is retried: {}",
                                Stages.bare(failure).toString());
                    }
                    defer(changes);
                    return rows == null
                            ? completedFuture(false)
                            : outbox.handOver(SharedDelivery.forOutbox(changes), rows)
                                    .thenApply(_ -> false);
                })
                .thenCompose(ended -> ended);
    }

    /** Does one write, or fails. */
    CompletionStage<SharedStore.Written> attempt(SharedStore store, SharedStore.Write write, long writer) {
        return patient.insist(() -> store.write(List.of(write), writer))
                .thenCompose(results -> results.getFirst().copiesDropped().thenApply(_ -> results.getFirst()));
    }

    /** Tells whether a write of the key is still to be retried. */
    boolean isPending(SharedKey key) {
        if (none) {
            return false;
        }
        synchronized (this) {
            return undelivered.touches(key);
        }
    }

    /** Returns the value of a put that is still to be retried. */
    synchronized byte @Nullable [] pendingPut(SharedKey key) {
        Put put = undelivered.putOf(key);
        return put == null ? null : put.bytes();
    }

    /** Makes a last try. */
    @Override
    public void cancel() {
        sleeper.cancel();
        if (!none) {
            retry().toCompletableFuture().join();
        }
        if (!none) {
            LOG.error(
                    "Closing with evictions undelivered. Unless they are in an outbox, their old entries stay until they expire.");
        }
    }

    private void defer(List<SharedChange> changes) {
        long now = node.time.now();
        synchronized (this) {
            for (SharedChange change : changes) {
                change.target().cache().dropCopies(change);
                undelivered.addUndelivered(
                        switch (change) {
                            // By the time of the retry, another node may have written a later value.
                            case Put put when put.target().loaded() -> new Evict(put.target(), false);
                            case Put put
                            when put.times() == null ->
                                new Put(put.target(), put.bytes(), put.ttl(), new SharedCaller.Begun(now, now));
                            // The store may be one that refuses to list all keys at once.
                            case Clear clear -> new Clear(clear.target(), SharedDelivery.SCAN_BATCH, clear.repeated());
                            // By the time of the retry, its transaction may have ended either way.
                            case SharedChange.Step step -> new Evict(step.target(), false);
                            default -> change;
                        });
            }
            none = undelivered.isEmpty();
        }
        retries.again();
    }

    private CompletionStage<?> retryOnce() {
        return none ? completedFuture(null) : sleeper.sleep(RETRY_AFTER).thenCompose(_ -> retry());
    }

    private CompletionStage<?> retry() {
        List<SharedChange> tried;
        synchronized (this) {
            tried = undelivered.list();
        }
        CompletionStage<?> attempt = node.coherence.storeAway() && !sleeper.cancelled()
                ? failedFuture(new BackendException("The store is out of reach"))
                : delivery.deliver(
                        job(Lists.transform(tried, this::unlessTooOld), SharedCaller.newWriter()), node.storeBreaker);
        return attempt.handle((_, failure) -> {
            synchronized (this) {
                if (failure == null) {
                    tried.forEach(undelivered::removeDelivered);
                }
                none = undelivered.isEmpty();
            }
            if (!none && !sleeper.cancelled()) {
                retries.again();
            }
            return null;
        });
    }

    /** A put that has waited for longer than evictions are remembered might bring back what another node has evicted. */
    private SharedChange unlessTooOld(SharedChange change) {
        return change instanceof Put put
                        && node.time.since(requireNonNull(put.times()).at()).compareTo(SharedStore.MEMORY) >= 0
                ? new Evict(put.target(), false)
                : change;
    }

    private static SharedDelivery.Job job(List<SharedChange> changes, long writer) {
        List<SharedDelivery.Sweep> sweeps = new ArrayList<>();
        List<SharedStore.Write> writes = new ArrayList<>();
        boolean awaitsHolders = false;
        for (SharedChange change : changes) {
            SharedKey key = change.target().key();
            SharedSettings settings = change.target().cache().settings;
            awaitsHolders |= settings.policy().awaitAcknowledgements();
            switch (change) {
                case Clear clear ->
                    sweeps.add(new SharedDelivery.Sweep(key, clear.batch(), spare(clear.repeated(), change)));
                case Evict evict -> writes.add(new SharedStore.Evict(key, spare(evict.repeated(), change)));
                case Put put -> writes.add(put(put));
                case SharedChange.Step step -> writes.add(step.write());
            }
        }
        return new SharedDelivery.Job(sweeps, writes, writer, awaitsHolders);
    }

    private static SharedStore.Spare spare(boolean repeated, SharedChange change) {
        return !repeated
                ? SharedStore.Spare.NOTHING
                : change.target().loaded() ? SharedStore.Spare.OWN : SharedStore.Spare.UNLOADED;
    }

    /** A put that took longer than writes are remembered is checked against those that are, and so is no worse than Spring's. */
    static SharedStore.Put put(Put put) {
        long earliest = put.target().cache().caches.node.time.now()
                - SharedStore.MEMORY.minus(SharedStore.LONGEST_PAUSE).toNanos();
        SharedCaller.Begun times = put.times();
        return new SharedStore.Put(
                put.target().key(),
                put.bytes(),
                SharedNote.ofPut(put.bytes()),
                put.target().cache().settings.ttlOfPut(put.ttl()),
                times == null ? OptionalLong.empty() : OptionalLong.of(times.at()),
                times == null ? OptionalLong.empty() : OptionalLong.of(Math.max(earliest, times.dataFrom())));
    }

    private void report(List<SharedChange> changes, boolean delivered, long start) {
        Duration took = node.time.since(start);
        Map<String, Integer> keys = new HashMap<>();
        changes.forEach(
                change -> keys.merge(change.target().cache().name(), change instanceof Clear ? 0 : 1, Integer::sum));
        keys.forEach((cache, count) -> node.events.publish(new CacheEvent.Invalidated(cache, count, delivered, took)));
    }
}
