package io.cacheguard.application;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.primitives.Ints;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.SharedStore;
import java.time.Duration;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * This node's near copies of one shared cache. A copy is served only while the store lists this node as a holder of its key, which
 * lasts one {@code nearTtl}, and the node has heard of no write since before it read the value. Copies that are in use
 * are read again shortly before that, in the background.
 */
final class SharedCopies {
    private static final int OVERHEAD_BYTES = 300;

    /** Its bytes and, in case callers share it, the decoded value. */
    private static final int BYTES_PER_BYTE = 3;

    /** Renewals go out in batches, so this many cost Redis about as much as one caller's read. */
    private static final int MAX_UNUSED_RENEWALS = 3;

    /** What this node knew before a read. */
    private record Moment(long at, int version, int connection) {}

    /** Names a copy without holding its value, which may have had to make room. */
    private record Young(SharedKey key, Moment moment) {}

    private static final class Copy {
        final SharedKey key;
        final SharedHit hit;
        final Moment moment;
        final long until;
        final Duration idleTtl;

        /** How often it has been renewed since a caller last used it. */
        final int unusedRenewals;

        volatile boolean used;

        Copy(SharedKey key, SharedHit hit, Moment moment, long until, Duration idleTtl, int unusedRenewals) {
            this.key = key;
            this.hit = hit;
            this.moment = moment;
            this.until = until;
            this.idleTtl = idleTtl;
            this.unusedRenewals = unusedRenewals;
        }
    }

    private final SharedCaches caches;
    private final Coherence coherence;
    private final Time time;
    private final SharedSettings settings;

    /** The copies that are not yet due for renewal, the oldest first. One that finds no room here is not renewed. */
    private final Queue<Young> young;

    private final AtomicBoolean renewing = new AtomicBoolean();
    private final LongAdder evictions = new LongAdder();
    private final Cache<SharedKey, Copy> copies;

    SharedCopies(SharedCaches caches, SharedSettings settings) {
        this.caches = caches;
        this.coherence = caches.node.coherence;
        this.time = caches.node.time;
        this.settings = settings;
        this.young = new LinkedBlockingQueue<>(
                Ints.saturatedCast(1 + settings.policy().nearBytes() / OVERHEAD_BYTES));
        this.copies = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(settings.policy().nearBytes())
                .weigher((SharedKey key, Copy copy) -> Ints.saturatedCast(
                        OVERHEAD_BYTES + key.text().length() + (long) BYTES_PER_BYTE * copy.hit.bytes().length))
                .evictionListener((_, _, _) -> evictions.increment())
                .build();
    }

    /** Voids the key's copy in every cache of the node, and any that is on its way. */
    static void drop(Coherence coherence, SharedKey key) {
        coherence.state.versions.advance(key.hashCode());
    }

    void dropAll() {
        copies.invalidateAll();
    }

    /** Reads the store for a caller, and keeps a copy of what it has. A key that is read for the first time may never be again. */
    CompletableFuture<Optional<SharedStore.Found>> fetch(SharedKey key, Duration idleTtl) {
        return fetch(key, idleTtl, idleTtl, copies.policy().getIfPresentQuietly(key) == null ? MAX_UNUSED_RENEWALS : 0);
    }

    private CompletableFuture<Optional<SharedStore.Found>> fetch(
            SharedKey key, Duration idleTtl, Duration idleNow, int unusedRenewals) {
        Moment moment = new Moment(time.now(), version(key), coherence.connection());
        return caches.node
                .storeBreaker
                .call(() -> caches.store.read(key, idleNow, settings.nearTtl()))
                .thenApply(stored -> {
                    SharedStore.Found found = stored.orElse(null);
                    if (found == null
                            || !found.copyFor().isPositive()
                            || found.value().provisional()) {
                        copies.invalidate(key);
                        return stored;
                    }
                    Copy former = copies.policy().getIfPresentQuietly(key);
                    // The same hit keeps what it has been decoded to.
                    SharedHit hit = former != null && former.hit.is(found.value())
                            ? former.hit
                            : new SharedHit(found.value(), Source.NEAR, settings.immutable());
                    // A twentieth is given up in case this node's clock runs slower than the store's.
                    Copy copy = new Copy(
                            key,
                            hit,
                            moment,
                            moment.at() + found.copyFor().toNanos() / 20 * 19,
                            idleTtl,
                            unusedRenewals);
                    copies.put(key, copy);
                    if (young.offer(new Young(key, moment)) && !renewing.getAndSet(true)) {
                        renewLater();
                    }
                    return stored;
                });
    }

    private void renewLater() {
        time.after(settings.nearTtl().dividedBy(8), () -> {
            long now = time.now();
            for (Young due = young.peek();
                    due != null && now - due.moment().at() > settings.nearTtl().toNanos() / 10 * 7;
                    due = young.peek()) {
                young.remove();
                Copy copy = copies.policy().getIfPresentQuietly(due.key());
                if (copy != null
                        && copy.moment.equals(due.moment())
                        && (copy.used || copy.unusedRenewals < MAX_UNUSED_RENEWALS)
                        && copy.moment.version() == version(copy.key)
                        && caches.trusted(now)) {
                    var _ = fetch(
                            copy.key,
                            copy.idleTtl,
                            copy.used ? copy.idleTtl : Duration.ZERO,
                            copy.used ? 0 : copy.unusedRenewals + 1);
                }
            }
            renewing.set(false);
            if (!young.isEmpty() && !caches.isClosed() && !renewing.getAndSet(true)) {
                renewLater();
            }
        });
    }

    private int version(SharedKey key) {
        return coherence.state.versions.of(key.hashCode());
    }

    @Nullable
    SharedHit get(SharedKey key) {
        Copy copy = NearCache.read(copies, key);
        if (copy == null || copy.moment.version() != version(key)) {
            return null;
        }
        long now = time.now();
        if (caches.trusted(now)) {
            if (!copy.used) {
                copy.used = true;
            }
            return now - copy.until < 0 && copy.moment.connection() == coherence.connection() ? copy.hit : null;
        }
        Duration allowed = settings.policy().stale().inOutage();
        return allowed.isPositive() && coherence.cutOffForLessThan(allowed, now) && now - copy.until < allowed.toNanos()
                ? new SharedHit(copy.hit.value, Source.STALE, false)
                : null;
    }

    long size() {
        return copies.estimatedSize();
    }

    long weight() {
        return copies.policy().eviction().orElseThrow().weightedSize().orElseThrow();
    }

    long evictions() {
        return evictions.sum();
    }
}
