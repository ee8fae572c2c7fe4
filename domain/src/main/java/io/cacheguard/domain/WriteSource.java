package io.cacheguard.domain;

import java.util.Collection;

/**
 * Sees the writes to a cache's origin, and invalidates for them, so that application code need not. A loader that is
 * also a write source is used as both.
 */
public interface WriteSource<K> {

    /** From now on, invalidates each key that is written: inside the writing transaction, or else after its commit. */
    Subscription reportTo(CacheGuard<K, ?> cache);

    /**
     * Reports now whatever the calling thread's transaction has done to these keys but not yet sent to the origin. It is
     * called before each read in a read-write transaction, so it must be cheap when there is nothing.
     */
    void reportPending(Collection<? extends K> keys);
}
