package io.cacheguard.benchmarks.contender;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;

/** The limit for a near hit: Caffeine with a bound on its size, but with no expiry and no Redis. */
final class CaffeineNode implements Node {

    private final LoadingCache<Long, Shop> cache;

    CaffeineNode(Setup setup) {
        cache = Caffeine.newBuilder().maximumSize(Setup.MAX_KEYS).build(setup.origin()::apply);
    }

    @Override
    public Shop get(Long id) {
        return cache.get(id);
    }

    @Override
    public void close() {}
}
