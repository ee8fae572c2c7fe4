package io.cacheguard.adapters.topology;

import io.cacheguard.testkit.server.RedisSentinel;
import io.cacheguard.testkit.server.RedisServer;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

final class OnSentinelTest extends TopologyContract {
    @AutoClose
    private final RedisSentinel redis = RedisSentinel.start();

    @Override
    List<RedisServer> servers() {
        return redis.servers();
    }

    @Override
    LettuceConnectionFactory settings(DocumentedUser user) {
        return new LettuceConnectionFactory(sentinels(user));
    }

    @Test
    void theStoreAlsoWorksOnJedisAndRedisson() {
        Exchange.check(new JedisConnectionFactory(sentinels(jedisUser)));
        try (RedissonFactories redisson = new RedissonFactories()) {
            Exchange.check(redisson.on(redis));
        }
    }

    private RedisSentinelConfiguration sentinels(DocumentedUser user) {
        var sentinels = new RedisSentinelConfiguration().master(RedisSentinel.MASTER_NAME);
        redis.sentinels().forEach(sentinel -> sentinels.sentinel("127.0.0.1", sentinel.port()));
        return user.signIn(sentinels);
    }
}
