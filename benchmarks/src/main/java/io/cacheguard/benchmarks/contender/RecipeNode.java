package io.cacheguard.benchmarks.contender;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisClient;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import java.time.Duration;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** What people write by hand: GET; SET NX, or sleep and retry; check again; load; SET; DEL. One shared connection, JSON. */
final class RecipeNode implements InvalidatingNode {

    private static final long RETRY_MILLIS = 50;
    private static final Duration HOLD_TIME = Duration.ofSeconds(10);
    private static final JsonMapper JSON = new JsonMapper();
    private static final ObjectReader SHOPS = JSON.readerFor(Shop.class);

    private final Setup setup;
    private final RedisClient client;
    private final RedisCommands<byte[], byte[]> redis;

    RecipeNode(Setup setup) {
        this.setup = setup;
        client = RedisClient.create(setup.redisUri());
        redis = client.connect(ByteArrayCodec.INSTANCE).sync();
    }

    @Override
    public Shop get(Long id) throws InterruptedException {
        byte[] key = key(id);
        while (true) {
            byte[] cached = redis.get(key);
            if (cached != null) {
                return SHOPS.readValue(cached);
            }
            byte[] lock = (setup.name() + ":lock:" + id).getBytes(UTF_8);
            if (redis.set(lock, new byte[] {'1'}, SetArgs.Builder.nx().px(HOLD_TIME)) != null) {
                try {
                    return checkAgainOrLoad(key, id);
                } finally {
                    redis.del(lock);
                }
            }
            Thread.sleep(RETRY_MILLIS);
        }
    }

    private Shop checkAgainOrLoad(byte[] key, long id) {
        byte[] cached = redis.get(key);
        if (cached != null) {
            return SHOPS.readValue(cached);
        }
        Shop shop = setup.origin().apply(id);
        redis.set(key, JSON.writeValueAsBytes(shop), SetArgs.Builder.px(Setup.TTL));
        return shop;
    }

    @Override
    public boolean holds(Long id) {
        return redis.exists(key(id)) == 1;
    }

    @Override
    public void invalidate(Long id) {
        redis.del(key(id));
    }

    private byte[] key(Long id) {
        return (setup.name() + ':' + id).getBytes(UTF_8);
    }

    @Override
    public void close() {
        client.shutdown();
    }
}
