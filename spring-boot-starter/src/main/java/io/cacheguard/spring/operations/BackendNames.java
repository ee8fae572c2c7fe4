package io.cacheguard.spring.operations;

import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.store.CacheStore;

/** Which adapters are in use. */
record BackendNames(String store, String lock) {
    static BackendNames of(CacheStore store, LockProvider locks) {
        return new BackendNames(
                store.getClass().getSimpleName(), locks.getClass().getSimpleName());
    }
}
