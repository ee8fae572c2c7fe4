package io.cacheguard.adapters.redis;

import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.testkit.contract.RosterContract;
import io.cacheguard.testkit.server.RedisServer;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

class RedisClusterRosterTest extends RosterContract {

    @AutoClose
    private static final RedisServer CLUSTER = RedisServer.startCluster();

    @Override
    protected CacheStore open(String namespace) {
        return RedisStore.connect(
                new LettuceConnectionFactory(new RedisClusterConfiguration(List.of("127.0.0.1:" + CLUSTER.port()))),
                namespace);
    }
}
