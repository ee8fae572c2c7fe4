package io.cacheguard.domain;

import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A loader that reads many keys in one call to the origin. */
@FunctionalInterface
@SuppressWarnings("FunctionalInterfaceMethodChanged") // Both methods give the same values.
public interface BatchLoader<K, V> extends Loader<K, V> {

    /** Returns the current values of those keys that have one. */
    Map<K, V> loadAll(Set<K> keys) throws Exception;

    @Override
    default Optional<V> load(K key) throws Exception {
        return Optional.ofNullable(loadAll(Set.of(key)).get(key));
    }
}
