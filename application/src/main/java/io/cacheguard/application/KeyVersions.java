package io.cacheguard.application;

import com.google.common.hash.Hashing;
import io.cacheguard.domain.CacheKey;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Counts the writes that this node has heard of, by key hash. A copy is good only while the count is what it was before
 * the copy was read, so an announcement drops both the copies that exist and those that are on their way. Keys that share
 * a counter cost each other one read of the store.
 */
final class KeyVersions {

    private static final int COUNTERS = 1 << 16;

    private final AtomicIntegerArray versions = new AtomicIntegerArray(COUNTERS);

    /** Every node must compute the same, whatever its version. */
    static long hash(CacheKey key) {
        return Hashing.farmHashFingerprint64()
                .hashUnencodedChars(key.cache() + '\n' + key.text())
                .asLong();
    }

    int of(long hash) {
        return versions.get(counter(hash));
    }

    void advance(long hash) {
        versions.incrementAndGet(counter(hash));
    }

    private static int counter(long hash) {
        return (int) hash & (COUNTERS - 1);
    }
}
