package io.cacheguard.benchmarks.contender;

import io.cacheguard.adapters.redis.RedisStore;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.lock.LockProvider;
import java.util.Optional;
import java.util.function.Function;

/**
 * CacheGuard on the setnx lock. Every row gets its guard from here.
 *
 * @param <V> the type in which a shop is cached
 */
final class CacheGuardNode<V> implements InvalidatingNode {

    private static final long DEFAULT_NEAR_BYTES = CachePolicy.DEFAULT.nearBytes();

    private final RedisStore store;
    private final LockProvider locks;
    private final CacheGuards guards;
    private final CacheGuard<Long, V> shops;
    private final Function<V, Shop> unwrap;

    private CacheGuardNode(
            Setup setup, long nearBytes, Class<V> type, Function<Shop, V> wrap, Function<V, Shop> unwrap) {
        this.unwrap = unwrap;
        store = RedisStore.connect(setup.redisUri(), "bench");
        locks = store.setNxLocks();
        guards = CacheGuards.builder(store, locks).build();
        shops = guards.define(setup.name(), Long.class, type)
                .ttl(Setup.TTL)
                .nearBytes(nearBytes)
                .build(id -> Optional.of(wrap.apply(setup.origin().apply(id))));
    }

    static Node withDefaults(Setup setup) {
        return new CacheGuardNode<>(setup, DEFAULT_NEAR_BYTES, Shop.class, shop -> shop, shop -> shop);
    }

    static Node withoutNearCache(Setup setup) {
        return new CacheGuardNode<>(setup, 0, Shop.class, shop -> shop, shop -> shop);
    }

    static Node withMutableValues(Setup setup) {
        return new CacheGuardNode<>(setup, DEFAULT_NEAR_BYTES, MutableShop.class, MutableShop::of, MutableShop::shop);
    }

    @Override
    public Shop get(Long id) {
        return unwrap.apply(shops.get(id).orElseThrow());
    }

    @Override
    public boolean holds(Long id) {
        return shops.answer(id).source() == Source.NEAR;
    }

    @Override
    public void invalidate(Long id) {
        shops.invalidate(id);
    }

    @Override
    public void close() {
        guards.close();
        locks.close();
        store.close();
    }
}
