package io.cacheguard.application;

import static java.util.Objects.requireNonNull;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.codec.KeyCodec;
import io.cacheguard.domain.codec.ValueCodec;

/** A finished {@link CacheDefinition}. */
record CacheSpec<K, V>(
        String name,
        CachePolicy policy,
        Class<K> keyType,
        KeyCodec<K> keys,
        ValueCodec<V> values,
        Loader<K, V> loader) {

    CacheKey identify(K key) {
        return new CacheKey(name, keys.encode(requireNonNull(key, "A cache key must not be null")));
    }
}
