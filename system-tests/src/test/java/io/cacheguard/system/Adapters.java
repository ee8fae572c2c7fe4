package io.cacheguard.system;

import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.store.CacheStore;

/**
 * What one node runs on.
 *
 * @param closing closes those of them that no other node uses
 */
record Adapters(CacheStore store, LockProvider locks, Runnable closing) {

    static Adapters owned(CacheStore store, LockProvider locks) {
        return new Adapters(store, locks, () -> {
            locks.close();
            store.close();
        });
    }

    static Adapters shared(CacheStore store, LockProvider locks) {
        return new Adapters(store, locks, () -> {});
    }
}
