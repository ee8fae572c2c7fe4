package io.cacheguard.adapters.topology;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.springframework.data.redis.connection.RedisConnectionFactory;

final class OnRedissonTest extends BlockingLibraryContract {

    @AutoClose
    private final RedissonFactories redisson = new RedissonFactories();

    private final Map<Integer, RedisConnectionFactory> factories = new HashMap<>();

    @Override
    RedisConnectionFactory settings(int port) {
        return factories.computeIfAbsent(port, redisson::single);
    }
}
