package io.cacheguard.benchmarks.contender;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisClient;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** Shops as JSON on one shared Lettuce connection. Each subclass has its way to let one caller load. */
abstract class LettuceNode implements Node {

    private static final JsonMapper JSON = new JsonMapper();
    private static final ObjectReader SHOPS = JSON.readerFor(Shop.class);
    private static final SetArgs EXPIRY = SetArgs.Builder.px(Setup.TTL);

    final Setup setup;
    final RedisCommands<byte[], byte[]> redis;
    private final RedisClient client;
    private final StatefulRedisConnection<byte[], byte[]> connection;

    LettuceNode(Setup setup) {
        this.setup = setup;
        client = RedisClient.create(setup.redisUri());
        connection = client.connect(ByteArrayCodec.INSTANCE);
        redis = connection.sync();
    }

    /** Calls {@link #checkAgainOrLoad} under the key's lock, or returns null to have the read begin again. */
    abstract @Nullable Shop underLock(Object key) throws InterruptedException;

    @Override
    public Shop get(Object key) throws InterruptedException {
        while (true) {
            byte[] cached = redis.get(bytes(key));
            Shop shop = cached != null ? SHOPS.readValue(cached) : underLock(key);
            if (shop != null) {
                return shop;
            }
        }
    }

    Shop checkAgainOrLoad(Object key) {
        byte[] cached = redis.get(bytes(key));
        if (cached != null) {
            return SHOPS.readValue(cached);
        }
        Shop shop = setup.load(key);
        redis.set(bytes(key), JSON.writeValueAsBytes(shop), EXPIRY);
        return shop;
    }

    @Override
    public void preload(List<Object> keys) {
        keys.stream()
                .map(key -> connection.async().set(bytes(key), JSON.writeValueAsBytes(setup.load(key)), EXPIRY))
                .toList()
                .forEach(reply -> reply.toCompletableFuture().join());
    }

    @Override
    public CompletableFuture<Shop> getAsync(Object key) {
        return connection.async().get(bytes(key)).toCompletableFuture().thenApply(SHOPS::readValue);
    }

    @Override
    public boolean holds(Object key) {
        return redis.exists(bytes(key)) == 1;
    }

    @Override
    public void invalidate(Object key) {
        redis.del(bytes(key));
    }

    @Override
    public String redisKey(Object key) {
        return setup.plainKey(key);
    }

    @Override
    public void close() {
        client.shutdown();
    }

    private byte[] bytes(Object key) {
        return redisKey(key).getBytes(UTF_8);
    }
}
