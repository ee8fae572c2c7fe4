package io.cacheguard.adapters.topology;

import io.cacheguard.testkit.server.RedisCluster;
import io.cacheguard.testkit.server.RedisServer;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

final class OnClusterTest extends TopologyContract {
    @AutoClose
    private final RedisCluster cluster = RedisCluster.start();

    OnClusterTest() {
        super("on a Cluster");
    }

    @Override
    List<RedisServer> servers() {
        return cluster.servers();
    }

    @Override
    LettuceConnectionFactory settings(DocumentedUser user) {
        return new LettuceConnectionFactory(user.signIn(
                new RedisClusterConfiguration(List.of(servers().get(0).address()))));
    }
}
