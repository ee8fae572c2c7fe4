package io.cacheguard.application;

import static java.util.Objects.requireNonNull;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.WriteSource;
import io.cacheguard.domain.codec.KeyCodec;
import io.cacheguard.domain.codec.ValueCodec;
import java.util.List;

/**
 * A finished {@link CacheDefinition}.
 *
 * @param immutableValues whether callers may share one value
 */
record CacheSpec<K, V>(
        String name,
        CachePolicy policy,
        Class<K> keyType,
        KeyCodec<K> keys,
        ValueCodec<V> values,
        boolean immutableValues,
        Loader<K, V> loader,
        List<WriteSource<K>> writeSources) {

    static <K> K present(K key) {
        return requireNonNull(key, "A cache key must not be null");
    }

    CacheKey identify(K key) {
        return new CacheKey(name, keys.encode(present(key)));
    }
}
