package io.cacheguard.adapters.redis;

import static java.util.Objects.requireNonNull;

import io.lettuce.core.RedisURI;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Connects with the settings of the application's Lettuce factory. */
final class LettuceDriver implements Driver {

    private final LettuceConnectionFactory settings;
    private final RedisConfiguration servers;

    LettuceDriver(RedisConnectionFactory factory) {
        settings = (LettuceConnectionFactory) factory;
        // The factory has no getter for this, and its others answer localhost:6379 for some constructors.
        servers = (RedisConfiguration)
                requireNonNull(new DirectFieldAccessor(settings).getPropertyValue("configuration"));
        if (servers instanceof RedisStaticMasterReplicaConfiguration) {
            throw new UnusableFactoryException(FIXED_REPLICAS);
        }
    }

    static RedisConnectionFactory settings(String uri) {
        RedisURI parsed = RedisURI.create(uri.strip());
        return new LettuceConnectionFactory(
                LettuceConnectionFactory.createRedisConfiguration(parsed),
                LettuceClientConfiguration.builder().apply(parsed).build());
    }

    @Override
    public Optional<Address> standalone() {
        return servers instanceof RedisStandaloneConfiguration server
                ? Optional.of(new Address(server.getHostName(), server.getPort(), server.getDatabase()))
                : Optional.empty();
    }

    @Override
    public int database() {
        return settings.getDatabase();
    }

    @Override
    public boolean cluster() {
        return settings.isClusterAware();
    }

    @Override
    public Link connect(KeyLayout layout, Map<String, Consumer<byte[]>> channels, Runnable disconnected) {
        return new LettuceLink(new LettuceClient(servers, settings), layout, channels, disconnected);
    }
}
