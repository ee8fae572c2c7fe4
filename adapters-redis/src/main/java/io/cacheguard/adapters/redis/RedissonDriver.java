package io.cacheguard.adapters.redis;

import java.util.Optional;
import org.redisson.api.RedissonClient;
import org.redisson.config.BaseConfig;
import org.redisson.config.ConfigSupport;
import org.redisson.config.MasterSlaveServersConfig;
import org.redisson.config.ReplicatedServersConfig;
import org.redisson.config.SentinelServersConfig;
import org.redisson.config.SingleServerConfig;
import org.redisson.misc.RedisURI;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Uses the application's Redisson factory, whose client restores its own connections. */
final class RedissonDriver implements BlockingDriver {

    private final RedisConnectionFactory factory;
    private final RedissonClient client;
    private final BaseConfig<?> servers;

    RedissonDriver(RedisConnectionFactory factory) {
        this.factory = factory;
        // Redisson's connection only wraps its client, so this reaches no server.
        try (RedisConnection connection = factory.getConnection()) {
            client = (RedissonClient) connection.getNativeConnection();
        }
        servers = ConfigSupport.getConfig(client.getConfig());
        if (servers instanceof MasterSlaveServersConfig) {
            throw new UnusableFactoryException(FIXED_REPLICAS);
        }
    }

    @Override
    public Optional<Address> standalone() {
        return servers instanceof SingleServerConfig server
                ? Optional.of(new RedisURI(server.getAddress()))
                        .filter(uri -> !uri.isUDS())
                        .map(uri -> new Address(uri.getHost(), uri.getPort(), server.getDatabase()))
                : Optional.empty();
    }

    @Override
    public int database() {
        return switch (servers) {
            case SingleServerConfig single -> single.getDatabase();
            case SentinelServersConfig sentinels -> sentinels.getDatabase();
            case ReplicatedServersConfig replicated -> replicated.getDatabase();
            default -> 0;
        };
    }

    @Override
    public boolean cluster() {
        return client.getConfig().isClusterConfig();
    }

    @Override
    public RedisConnectionFactory open() {
        return factory;
    }

    @Override
    public void release(RedisConnectionFactory applicationsOwn) {}

    @Override
    public Subscriber subscribe(Channels channels) {
        return new RedissonSubscriber(client, channels);
    }
}
