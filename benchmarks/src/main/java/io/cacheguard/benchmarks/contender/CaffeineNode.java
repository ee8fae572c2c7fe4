package io.cacheguard.benchmarks.contender;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;

/** The limit for a near hit: Caffeine with a bound on its size, but with no expiry and no Redis. */
final class CaffeineNode implements Node {

    private final LoadingCache<Object, Shop> cache;

    CaffeineNode(Setup setup) {
        cache = Caffeine.newBuilder().maximumSize(setup.nearKeys()).build(setup::load);
    }

    @Override
    public Shop get(Object key) {
        return cache.get(key);
    }
}
