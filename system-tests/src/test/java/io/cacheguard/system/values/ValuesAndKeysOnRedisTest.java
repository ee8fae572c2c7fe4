package io.cacheguard.system.values;

import io.cacheguard.adapters.redis.RedisStore;
import io.cacheguard.testkit.server.RedisServer;
import org.junit.jupiter.api.AutoClose;

final class ValuesAndKeysOnRedisTest extends ValuesAndKeysContract {

    @AutoClose
    private static final RedisServer REDIS = RedisServer.start();

    @Override
    Node join(String namespace) {
        RedisStore store = RedisStore.connect("redis://127.0.0.1:" + REDIS.port(), namespace);
        return node(store, store.setNxLocks());
    }
}
