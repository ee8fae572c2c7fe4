package io.cacheguard.benchmarks.contender;

import org.redisson.Redisson;
import org.redisson.api.RLocalCachedMap;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.LocalCachedMapOptions;
import org.redisson.config.Config;

/** An {@code RLocalCachedMap} with no bound and no expiry, which is told not to encode and hash the key on every hit. */
final class RedissonLocalNode implements Node {

    private final Setup setup;
    private final RedissonClient redisson;
    private final RLocalCachedMap<Long, Shop> shops;

    RedissonLocalNode(Setup setup) {
        this.setup = setup;
        Config config = new Config();
        config.useSingleServer().setAddress(setup.redisUri());
        redisson = Redisson.create(config);
        shops = redisson.getLocalCachedMap(
                LocalCachedMapOptions.<Long, Shop>name(setup.name()).useObjectAsCacheKey(true));
    }

    @Override
    public Shop get(Long id) {
        Shop shop = shops.get(id);
        if (shop == null) {
            shop = setup.origin().apply(id);
            shops.fastPut(id, shop);
        }
        return shop;
    }

    @Override
    public void close() {
        redisson.shutdown();
    }
}
