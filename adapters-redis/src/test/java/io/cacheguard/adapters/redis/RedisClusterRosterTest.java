package io.cacheguard.adapters.redis;

import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.testkit.contract.RosterContract;
import io.cacheguard.testkit.server.RedisCluster;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

class RedisClusterRosterTest extends RosterContract {

    @AutoClose
    private static final RedisCluster CLUSTER = RedisCluster.start();

    @Override
    protected CacheStore open(String namespace) {
        return RedisStore.connect(
                new LettuceConnectionFactory(new RedisClusterConfiguration(
                        List.of(CLUSTER.servers().get(0).address()))),
                namespace);
    }
}
