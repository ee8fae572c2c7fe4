package io.cacheguard.application;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.primitives.Ints;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.SharedStore;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * This node's near copies of one shared cache. A copy is served only while the store lists this node as a holder of its key, which
 * lasts one {@code nearTtl}, and the node has heard of no write since before it read the value.
 */
final class SharedCopies {
    private static final int OVERHEAD_BYTES = 300;

    /** Its bytes and, in case callers share it, the decoded value. */
    private static final int BYTES_PER_BYTE = 3;

    /** What this node knew before a read. */
    record Moment(long at, int version, int connection) {}

    private record Copy(SharedHit hit, Moment moment, long until) {}

    private final Coherence coherence;
    private final Time time;
    private final SharedSettings settings;
    private final LongAdder evictions = new LongAdder();
    private final Cache<SharedKey, Copy> copies;

    SharedCopies(Node node, SharedSettings settings) {
        this.coherence = node.coherence;
        this.time = node.time;
        this.settings = settings;
        this.copies = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(settings.policy().nearBytes())
                .weigher((SharedKey key, Copy copy) -> Ints.saturatedCast(OVERHEAD_BYTES
                        + key.text().length()
                        + (long) BYTES_PER_BYTE * copy.hit().bytes().length))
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

    Moment before(SharedKey key) {
        return new Moment(time.now(), coherence.state.versions.of(key.hashCode()), coherence.connection());
    }

    void keep(SharedKey key, Moment moment, SharedStore.Found found) {
        if (found.copyFor().isPositive() && !found.value().provisional()) {
            // A twentieth is given up in case this node's clock runs slower than the store's.
            long until = moment.at() + found.copyFor().toNanos() / 20 * 19;
            copies.put(key, new Copy(new SharedHit(found.value(), Source.NEAR, settings.immutable()), moment, until));
        }
    }

    @Nullable
    SharedHit get(SharedKey key, boolean trusted, long now) {
        Copy copy = copies.getIfPresent(key);
        if (copy == null || copy.moment().version() != coherence.state.versions.of(key.hashCode())) {
            return null;
        }
        if (trusted) {
            return now - copy.until() < 0 && copy.moment().connection() == coherence.connection() ? copy.hit() : null;
        }
        Duration allowed = settings.policy().stale().inOutage();
        return allowed.isPositive()
                        && coherence.cutOffForLessThan(allowed, now)
                        && now - copy.until() < allowed.toNanos()
                ? new SharedHit(copy.hit().value, Source.STALE, false)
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
