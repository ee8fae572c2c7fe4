package io.cacheguard.benchmarks.contender;

import java.util.List;
import java.util.stream.Collectors;
import org.redisson.Redisson;
import org.redisson.api.RBucket;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** A bucket, filled under an {@code RLock} after a second check, with Redisson's default pool and Kryo codec. */
final class RedissonNode implements Node {

    private final Setup setup;
    private final RedissonClient redisson;

    RedissonNode(Setup setup) {
        this.setup = setup;
        Config config = new Config();
        config.useSingleServer().setAddress(setup.redisUri());
        redisson = Redisson.create(config);
    }

    @Override
    public Shop get(Object key) throws InterruptedException {
        RBucket<Shop> bucket = redisson.getBucket(redisKey(key));
        Shop cached = bucket.get();
        if (cached != null) {
            return cached;
        }
        RLock lock = redisson.getLock(setup.name() + ":lock:" + key);
        lock.lockInterruptibly();
        try {
            Shop shop = bucket.get();
            if (shop == null) {
                shop = setup.load(key);
                bucket.set(shop, Setup.TTL);
            }
            return shop;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void preload(List<Object> keys) {
        redisson.getBuckets().set(keys.stream().collect(Collectors.toMap(this::redisKey, setup::load)));
    }

    @Override
    public String redisKey(Object key) {
        return setup.plainKey(key);
    }

    @Override
    public void close() {
        redisson.shutdown();
    }
}
