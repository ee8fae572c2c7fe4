package io.cacheguard.benchmarks.contender;

import java.util.List;
import org.redisson.Redisson;
import org.redisson.api.RLocalCachedMap;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.LocalCachedMapOptions;
import org.redisson.config.Config;

/** An {@code RLocalCachedMap} with no bound and no expiry, which is told not to encode and hash the key on every hit. */
final class RedissonLocalNode implements Node {

    private final Setup setup;
    private final RedissonClient redisson;
    private final RLocalCachedMap<Object, Shop> shops;

    RedissonLocalNode(Setup setup) {
        this.setup = setup;
        Config config = new Config();
        config.useSingleServer().setAddress(setup.redisUri());
        redisson = Redisson.create(config);
        shops = redisson.getLocalCachedMap(
                LocalCachedMapOptions.<Object, Shop>name(setup.name()).useObjectAsCacheKey(true));
    }

    @Override
    public Shop get(Object key) {
        Shop shop = shops.get(key);
        if (shop == null) {
            shop = setup.load(key);
            shops.fastPut(key, shop);
        }
        return shop;
    }

    @Override
    public void preload(List<Object> keys) {
        shops.putAll(setup.loadAll(keys));
    }

    /** The other nodes are told, but not waited for. */
    @Override
    public void invalidate(Object key) {
        shops.fastRemove(key);
    }

    @Override
    public void close() {
        redisson.shutdown();
    }
}
