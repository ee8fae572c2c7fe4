package io.cacheguard.benchmarks.contender;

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
    public Shop get(Long id) throws InterruptedException {
        RBucket<Shop> bucket = redisson.getBucket(setup.name() + ':' + id);
        Shop cached = bucket.get();
        if (cached != null) {
            return cached;
        }
        RLock lock = redisson.getLock(setup.name() + ":lock:" + id);
        lock.lockInterruptibly();
        try {
            Shop shop = bucket.get();
            if (shop == null) {
                shop = setup.origin().apply(id);
                bucket.set(shop, Setup.TTL);
            }
            return shop;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void close() {
        redisson.shutdown();
    }
}
