package io.cacheguard.adapters.topology;

import io.cacheguard.testkit.server.RedisCluster;
import io.cacheguard.testkit.server.RedisSentinel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.redisson.spring.data.connection.RedissonConnectionFactory;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Makes the factories that an application on Redisson has, and shuts their clients down. */
final class RedissonFactories implements AutoCloseable {

    private final List<RedissonClient> clients = new ArrayList<>();

    /** It connects at its first use, so Redis may be down. */
    RedisConnectionFactory single(int port) {
        return of(config -> config.setLazyInitialization(true)
                .useSingleServer()
                .setAddress("redis://127.0.0.1:" + port)
                .setRetryAttempts(0)
                .setConnectionMinimumIdleSize(1));
    }

    /** It reads from replicas, as Redisson does unless told otherwise. */
    RedisConnectionFactory on(RedisCluster cluster) {
        return of(config -> config.useClusterServers()
                .addNodeAddress("redis://" + cluster.servers().getFirst().address())
                .setMasterConnectionMinimumIdleSize(1)
                .setSlaveConnectionMinimumIdleSize(1));
    }

    RedisConnectionFactory on(RedisSentinel redis) {
        return of(config -> config.useSentinelServers()
                .setMasterName(RedisSentinel.MASTER_NAME)
                .addSentinelAddress("redis://" + redis.sentinels().getFirst().address())
                .setCheckSentinelsList(false)
                .setMasterConnectionMinimumIdleSize(1)
                .setSlaveConnectionMinimumIdleSize(1));
    }

    RedisConnectionFactory of(Consumer<Config> servers) {
        Config config = new Config().setNettyThreads(2).setThreads(2);
        servers.accept(config);
        clients.add(Redisson.create(config));
        return new RedissonConnectionFactory(clients.getLast());
    }

    @Override
    public void close() {
        clients.forEach(RedissonClient::shutdown);
    }
}
