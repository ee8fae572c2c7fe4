package io.cacheguard.benchmarks.contender;

import com.alicp.jetcache.Cache;
import com.alicp.jetcache.redis.lettuce.LettuceConnectionManager;
import com.alicp.jetcache.redis.lettuce.RedisLettuceCacheBuilder;
import com.alicp.jetcache.support.Kryo5ValueDecoder;
import com.alicp.jetcache.support.Kryo5ValueEncoder;
import io.lettuce.core.RedisClient;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** JetCache's remote cache on Lettuce and Kryo 5, with its protection against concurrent loads, which is per node. */
final class JetCacheNode implements Node {

    private final Function<Long, Shop> loader;
    private final RedisClient client;
    private final Cache<Long, Shop> cache;

    JetCacheNode(Setup setup) {
        loader = setup.origin()::apply;
        client = RedisClient.create(setup.redisUri());
        cache = RedisLettuceCacheBuilder.createRedisLettuceCacheBuilder()
                .redisClient(client)
                .keyPrefix(setup.name() + ':')
                .keyConvertor(Object::toString)
                .valueEncoder(Kryo5ValueEncoder.INSTANCE)
                .valueDecoder(Kryo5ValueDecoder.INSTANCE)
                .expireAfterWrite(Setup.TTL.toMillis(), TimeUnit.MILLISECONDS)
                .cachePenetrateProtect(true)
                .buildCache();
    }

    @Override
    public Shop get(long id) {
        return cache.computeIfAbsent(id, loader);
    }

    @Override
    public void close() {
        cache.close();
        LettuceConnectionManager.defaultManager().removeAndClose(client);
    }
}
