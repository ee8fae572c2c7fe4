package io.cacheguard.benchmarks.contender;

import com.alicp.jetcache.Cache;
import com.alicp.jetcache.CacheGetResult;
import com.alicp.jetcache.MultiLevelCacheBuilder;
import com.alicp.jetcache.embedded.CaffeineCacheBuilder;
import com.alicp.jetcache.redis.lettuce.LettuceConnectionManager;
import com.alicp.jetcache.redis.lettuce.RedisLettuceCacheBuilder;
import com.alicp.jetcache.support.Kryo5ValueDecoder;
import com.alicp.jetcache.support.Kryo5ValueEncoder;
import io.lettuce.core.RedisClient;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** JetCache on Lettuce and Kryo 5, with its protection against concurrent loads, which is per node. */
final class JetCacheNode implements Node {

    private final Setup setup;
    private final Function<Object, Shop> loader;
    private final RedisClient client;
    private final Cache<Object, Shop> cache;

    private JetCacheNode(Setup setup, UnaryOperator<Cache<Object, Shop>> front) {
        this.setup = setup;
        loader = setup::load;
        client = RedisClient.create(setup.redisUri());
        cache = front.apply(RedisLettuceCacheBuilder.createRedisLettuceCacheBuilder()
                .redisClient(client)
                .keyPrefix(setup.name() + ':')
                .keyConvertor(Object::toString)
                .valueEncoder(Kryo5ValueEncoder.INSTANCE)
                .valueDecoder(Kryo5ValueDecoder.INSTANCE)
                .expireAfterWrite(Setup.TTL.toMillis(), TimeUnit.MILLISECONDS)
                .cachePenetrateProtect(true)
                .buildCache());
    }

    static Node remote(Setup setup) {
        return new JetCacheNode(setup, remote -> remote);
    }

    static Node twoLevel(Setup setup) {
        Cache<Object, Shop> local = CaffeineCacheBuilder.createCaffeineCacheBuilder()
                .limit(setup.nearKeys())
                .expireAfterWrite(Setup.TTL.toMillis(), TimeUnit.MILLISECONDS)
                .buildCache();
        return new JetCacheNode(
                setup,
                remote -> MultiLevelCacheBuilder.createMultiLevelCacheBuilder()
                        .addCache(local, remote)
                        .useExpireOfSubCache(true)
                        .cachePenetrateProtect(true)
                        .buildCache());
    }

    @Override
    public Shop get(Object key) {
        return cache.computeIfAbsent(key, loader);
    }

    @Override
    public void preload(List<Object> keys) {
        cache.putAll(setup.loadAll(keys));
    }

    @Override
    public CompletableFuture<Shop> getAsync(Object key) {
        CacheGetResult<Shop> result = cache.GET(key);
        return result.future().toCompletableFuture().thenApply(done -> result.getValue());
    }

    @Override
    public void close() {
        cache.close();
        LettuceConnectionManager.defaultManager().removeAndClose(client);
    }
}
