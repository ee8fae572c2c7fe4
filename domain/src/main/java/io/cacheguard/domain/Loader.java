package io.cacheguard.domain;

import java.util.Optional;

/** Reads one key from the origin. It runs on the thread of the caller that needs the value, and may read caches. */
@FunctionalInterface
public interface Loader<K, V> {

    /** Returns the key's current value, or nothing if there is none. What it throws is never cached. */
    Optional<V> load(K key) throws Exception;

    /** Tells whether what it has just loaded may be cached and shared. If not, each waiting caller loads for itself. */
    default boolean keeps(K key, Optional<V> value) {
        return true;
    }
}
