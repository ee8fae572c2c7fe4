package io.cacheguard.benchmarks.contender;

import io.cacheguard.adapters.redis.RedisStore;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.lock.LockProvider;
import java.util.Optional;

/** CacheGuard with its defaults. Every row gets its guard from here. */
final class CacheGuardNode implements Node {

    private final RedisStore store;
    private final LockProvider locks;
    private final CacheGuards guards;
    private final CacheGuard<Long, Shop> shops;

    CacheGuardNode(Setup setup) {
        store = RedisStore.connect(setup.redisUri(), "bench");
        locks = store.setNxLocks();
        guards = CacheGuards.builder(store, locks).build();
        shops = guards.define(setup.name(), Long.class, Shop.class)
                .ttl(Setup.TTL)
                .build(id -> Optional.of(setup.origin().apply(id)));
    }

    @Override
    public Shop get(long id) {
        return shops.get(id).orElseThrow();
    }

    @Override
    public void close() {
        guards.close();
        locks.close();
        store.close();
    }
}
