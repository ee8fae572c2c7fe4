package io.cacheguard.benchmarks.contender;

import com.google.common.collect.Maps;
import io.cacheguard.adapters.redis.RedisStore;
import io.cacheguard.adapters.redisson.RedissonLocks;
import io.cacheguard.adapters.zookeeper.ZooKeeperLocks;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.BatchLoader;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.lock.LockProvider;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * CacheGuard, called directly.
 *
 * @param <V> the type in which a shop is cached
 */
final class CacheGuardNode<V> implements Node {

    private static final String NAMESPACE = "bench";

    private record Form<V>(Class<V> type, Function<Shop, V> wrap, Function<V, Shop> unwrap) {
        static final Form<Shop> IMMUTABLE = new Form<>(Shop.class, shop -> shop, shop -> shop);
        static final Form<MutableShop> MUTABLE = new Form<>(MutableShop.class, MutableShop::of, MutableShop::shop);
    }

    private record Origin<V>(Setup setup, Function<Shop, V> wrap) implements BatchLoader<Object, V> {
        @Override
        public Optional<V> load(Object key) {
            return Optional.of(wrap.apply(setup.load(key)));
        }

        @Override
        public Map<Object, V> loadAll(Set<Object> keys) {
            return Maps.transformValues(setup.loadAll(keys), wrap::apply);
        }
    }

    private final RedisStore store;
    private final LockProvider locks;
    private final CacheGuards guards;
    private final CacheGuard<Object, V> shops;
    private final Function<V, Shop> unwrap;

    @SuppressWarnings("unchecked") // Every key is of the scene's type.
    private CacheGuardNode(Setup setup, boolean near, Form<V> form, Function<RedisStore, LockProvider> lock) {
        unwrap = form.unwrap();
        store = RedisStore.connect(setup.redisUri(), NAMESPACE);
        locks = lock.apply(store);
        guards = CacheGuards.builder(store, locks).build();
        shops = guards.define(setup.name(), (Class<Object>) setup.scene().keys().type, form.type())
                .ttl(Setup.TTL)
                .nearBytes(
                        near ? CachePolicy.DEFAULT.nearBytes() * setup.scene().room() : 0)
                .build(new Origin<>(setup, form.wrap()));
    }

    static Node withDefaults(Setup setup) {
        return withLock(setup, RedisStore::setNxLocks);
    }

    static Node withoutNearCache(Setup setup) {
        return new CacheGuardNode<>(setup, false, Form.IMMUTABLE, RedisStore::setNxLocks);
    }

    static Node withMutableValues(Setup setup) {
        return new CacheGuardNode<>(setup, true, Form.MUTABLE, RedisStore::setNxLocks);
    }

    static Node onRedisson(Setup setup) {
        LettuceConnectionFactory settings =
                new LettuceConnectionFactory(Scene.HOST, setup.scene().redisPort());
        return withLock(setup, store -> RedissonLocks.connect(settings, NAMESPACE, LockProvider.DEFAULT_HOLD_TIME));
    }

    static Node onZooKeeper(Setup setup) {
        String servers = setup.scene().zooKeeper().get();
        return withLock(setup, store -> ZooKeeperLocks.connect(servers, NAMESPACE, LockProvider.DEFAULT_HOLD_TIME));
    }

    private static Node withLock(Setup setup, Function<RedisStore, LockProvider> lock) {
        return new CacheGuardNode<>(setup, true, Form.IMMUTABLE, lock);
    }

    @Override
    public String redisKey(Object key) {
        return "cacheguard:" + NAMESPACE + ":{" + shops.name() + ':' + key + '}';
    }

    @Override
    public Shop get(Object key) {
        return unwrap.apply(shops.get(key).orElseThrow());
    }

    @Override
    public List<Shop> getAll(List<Object> keys) {
        return shops.getAll(keys).values().stream().map(unwrap).toList();
    }

    @Override
    public CompletableFuture<Shop> getAsync(Object key) {
        return shops.getAsync(key).thenApply(shop -> unwrap.apply(shop.orElseThrow()));
    }

    @Override
    public boolean holds(Object key) {
        return shops.answer(key).source() == Source.NEAR;
    }

    @Override
    public void invalidate(Object key) {
        shops.invalidate(key);
    }

    @Override
    public void close() {
        guards.close();
        locks.close();
        store.close();
    }
}
