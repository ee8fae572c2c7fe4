package io.cacheguard.application;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.common.collect.Lists;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.lock.HeldLock;
import io.cacheguard.domain.roster.Notice;
import io.cacheguard.domain.store.Claim;
import io.cacheguard.domain.store.Fill;
import io.cacheguard.domain.store.Ticket;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a cache's pinned keys loaded: warms them at the start, and takes turns with the other nodes to refresh them. */
final class Pins<K, V> {

    static final int MAX_KEYS = 100_000;

    private static final Logger LOG = LoggerFactory.getLogger(CacheGuards.class);
    private static final int BATCH = 100;
    private static final int PROGRESS_EVERY = 10_000;
    private static final Duration MIN_REST = Duration.ofMillis(20);
    private static final Duration LONGEST_REFRESH = Duration.ofHours(1);

    private final Guard<K, V> guard;
    private final Node node;
    private final CacheSpec.Pinning<K> pinning;
    private final Sleeper sleeper;

    /** While the store has bytes for this, some node has done the current refresh. No cache has such a name. */
    private final CacheKey marker;

    private final AtomicReference<@Nullable HeldLock> turn = new AtomicReference<>();

    Pins(Guard<K, V> guard, CacheSpec.Pinning<K> pinning) {
        this.guard = guard;
        this.node = guard.node;
        this.pinning = pinning;
        this.sleeper = new Sleeper(node.time);
        this.marker = new CacheKey(" pinned", guard.name());
        node.cancelOnClose(sleeper);
        node.cancelOnClose(this::endTurn);
    }

    /** Gives the end of the warm-up, however it went. */
    CompletionStage<Void> start() {
        return logged("warmed", readKeys().thenCompose(this::warm)).thenRun(this::refreshLater);
    }

    private CompletionStage<List<K>> readKeys() {
        return node.background.run(() -> {
            Map<CacheKey, K> keys = new LinkedHashMap<>();
            pinning.source().forEachKey(key -> {
                keys.put(guard.spec.identify(key), key);
                checkArgument(keys.size() <= MAX_KEYS, "more than %s keys are pinned", MAX_KEYS);
            });
            guard.entries.lifetimes.pin(keys.keySet(), pinning.refresh());
            return List.copyOf(keys.values());
        });
    }

    private CompletionStage<Void> warm(List<K> keys) {
        AtomicInteger done = new AtomicInteger();
        return inBatches(
                "warmed",
                keys,
                batch -> guard.readInBackground(batch, guard.spec.origin().loader(), Lookup.Refresh.IF_PIN_ENDS)
                        .thenRun(() -> {
                            int count = done.addAndGet(batch.size());
                            node.events.publish(new CacheEvent.Warmed(guard.name(), count, keys.size()));
                            if (count % PROGRESS_EVERY == 0 || count == keys.size()) {
                                LOG.info(
                                        "Cache '{}' has warmed {} of {} pinned keys", guard.name(), count, keys.size());
                            }
                        }));
    }

    private void refreshLater() {
        CompletionStage<Void> round =
                Stages.start(() -> sleeper.sleep(pinning.refresh().untilNext()));
        Stages.whenDone(round, (woken, failure) -> {
            if (failure == null) {
                Stages.always(logged("refreshed", readKeys().thenCompose(this::takeTurn)), this::refreshLater);
            } else {
                LOG.warn("The pinned keys of cache '{}' have no next refresh", guard.name(), failure);
            }
        });
    }

    /** If the lock backend is down, the marker alone keeps most nodes from refreshing. */
    private CompletionStage<Void> takeTurn(List<K> keys) {
        String name = marker.cache() + ':' + marker.text();
        return node.locks
                .tryLock(List.of(name))
                .handle((granted, lockFailure) -> {
                    if (lockFailure != null) {
                        return refreshUnlessDone(keys);
                    }
                    turn.set(granted.get(name));
                    return granted.isEmpty()
                            ? CompletableFuture.<Void>completedFuture(null)
                            : refreshUnlessDone(keys).whenComplete((_, failure) -> endTurn());
                })
                .thenCompose(round -> round);
    }

    private void endTurn() {
        HeldLock lock = turn.getAndSet(null);
        if (lock != null) {
            lock.release();
        }
    }

    private CompletionStage<Void> refreshUnlessDone(List<K> keys) {
        return node.store
                .claim(List.of(new Claim(marker, LONGEST_REFRESH, false)))
                .thenCompose(claimed -> claimed.get(0)
                        .ticket()
                        .map(ticket ->
                                inBatches("refreshed", keys, this::refresh).thenCompose(_ -> markDone(ticket)))
                        .orElseGet(() -> completedFuture(null)));
    }

    /** Replaces the entries in place, has every node drop its copies of them, and rests for as long as that took. */
    private CompletionStage<Void> refresh(List<K> batch) {
        long start = node.time.now();
        Notice replaced = new Notice(
                guard.name(),
                batch.stream()
                        .map(key -> KeyVersions.hash(guard.spec.identify(key)))
                        .toList());
        CompletionStage<Void> loaded =
                guard.readInBackground(batch, guard.spec.origin().loader(), Lookup.Refresh.ALWAYS);
        return loaded.exceptionally(reportedBelow -> null)
                .thenCompose(_ -> sleeper.sleep(Collections.max(List.of(MIN_REST, node.time.since(start)))))
                .thenCompose(rested -> node.coherence.roster.announce(List.of(replaced)))
                .thenCompose(announced -> loaded);
    }

    private CompletionStage<Void> markDone(Ticket ticket) {
        Duration almostUntilNext =
                pinning.refresh().untilNext().multipliedBy(9).dividedBy(10).plusMillis(1);
        return node.store
                .fill(List.of(new Fill(marker, ticket, new byte[0], almostUntilNext)))
                .thenAccept(filled -> {});
    }

    /** Goes on after a batch that fails, and logs the first failure. */
    private CompletionStage<Void> inBatches(
            String done, List<K> keys, Function<List<K>, CompletionStage<Void>> action) {
        AtomicBoolean failed = new AtomicBoolean();
        CompletionStage<Void> last = completedFuture(null);
        for (List<K> batch : Lists.partition(keys, BATCH)) {
            last = last.thenCompose(_ -> action.apply(batch))
                    .exceptionallyCompose(failure ->
                            failed.getAndSet(true) ? completedFuture(null) : logged(done, failedFuture(failure)));
        }
        return last;
    }

    private CompletionStage<Void> logged(String done, CompletionStage<Void> work) {
        return work.exceptionally(failure -> {
            if (!sleeper.cancelled()) {
                LOG.warn(
                        "The pinned keys of cache '{}' could not all be {}: {}",
                        guard.name(),
                        done,
                        Stages.bare(failure).toString());
            }
            return null;
        });
    }
}
