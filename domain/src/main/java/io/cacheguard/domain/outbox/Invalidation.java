package io.cacheguard.domain.outbox;

import io.cacheguard.domain.CacheKey;
import java.util.List;

/**
 * Some keys of one cache, or all of them.
 *
 * @param keys the {@linkplain CacheKey#text texts} of the keys; none stands for all
 */
public record Invalidation(String cache, List<String> keys) {

    public Invalidation {
        keys = List.copyOf(keys);
    }

    public static Invalidation ofAll(String cache) {
        return new Invalidation(cache, List.of());
    }

    public boolean all() {
        return keys.isEmpty();
    }
}
