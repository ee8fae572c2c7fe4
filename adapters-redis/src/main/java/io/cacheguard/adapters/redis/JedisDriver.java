package io.cacheguard.adapters.redis;

import static io.cacheguard.adapters.redis.Link.SILENCE_LIMIT;
import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.Optional;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.util.ReflectionUtils;
import redis.clients.jedis.ConnectionPoolConfig;

/**
 * Makes factories with the addresses, credentials and TLS of the application's Jedis factory. So the store never waits for
 * the application's pool or drains it, and goes on working after Spring has stopped that factory.
 */
final class JedisDriver implements BlockingDriver {

    private static final int CONNECTIONS_PER_SERVER = 16;

    private final JedisConnectionFactory settings;

    JedisDriver(RedisConnectionFactory factory) {
        settings = (JedisConnectionFactory) factory;
        if (hasClientCustomizer(settings.getClientConfiguration())) {
            throw new UnusableFactoryException(
                    "The Redis store cannot tell where the connections of a Jedis factory lead"
                            + " whose client is changed by customizeClient");
        }
    }

    @Override
    public Optional<Address> standalone() {
        return cluster() || settings.isRedisSentinelAware()
                ? Optional.empty()
                : Optional.of(new Address(settings.getHostName(), settings.getPort(), database()));
    }

    @Override
    public int database() {
        return settings.getDatabase();
    }

    @Override
    public boolean cluster() {
        return settings.isRedisClusterAware();
    }

    @Override
    public RedisConnectionFactory open() {
        RedisClusterConfiguration cluster = settings.getClusterConfiguration();
        RedisSentinelConfiguration sentinels = settings.getSentinelConfiguration();
        JedisConnectionFactory own;
        if (cluster != null) {
            own = new JedisConnectionFactory(cluster, configuration());
        } else if (sentinels != null) {
            own = new JedisConnectionFactory(sentinels, configuration());
        } else {
            own = new JedisConnectionFactory(requireNonNull(settings.getStandaloneConfiguration()), configuration());
        }
        own.afterPropertiesSet();
        return own;
    }

    @Override
    public void release(RedisConnectionFactory factory) {
        ((JedisConnectionFactory) factory).destroy();
    }

    @Override
    public Subscriber subscribe(Channels channels) {
        return new JedisSubscriber(this, channels);
    }

    /** Spring Data Redis 4.0 has no such customizer, and so no method to ask for it. */
    private static boolean hasClientCustomizer(JedisClientConfiguration client) {
        Method getter = ReflectionUtils.findMethod(JedisClientConfiguration.class, "getClientCustomizer");
        return getter != null
                && ReflectionUtils.invokeMethod(getter, client) instanceof Optional<?> customizer
                && customizer.isPresent();
    }

    @SuppressWarnings({"deprecation", "removal"
    }) // Spring Data Redis 4.0 lacks what replaces customize and getCustomizer.
    private JedisClientConfiguration configuration() {
        JedisClientConfiguration given = settings.getClientConfiguration();
        JedisClientConfiguration.JedisClientConfigurationBuilder own = JedisClientConfiguration.builder()
                .customize(config -> {
                    given.getCustomizer().ifPresent(customizer -> customizer.customize(config));
                    config.timeoutMillis(Math.toIntExact(SILENCE_LIMIT.toMillis()));
                    // A subscription waits for messages without limit.
                    config.blockingSocketTimeoutMillis(0);
                });
        own.usePooling().poolConfig(pool());
        given.getClientName().ifPresent(own::clientName);
        if (given.isUseSsl()) {
            JedisClientConfiguration.JedisSslClientConfigurationBuilder tls = own.useSsl();
            given.getSslSocketFactory().ifPresent(tls::sslSocketFactory);
            given.getSslParameters().ifPresent(tls::sslParameters);
            given.getHostnameVerifier().ifPresent(tls::hostnameVerifier);
        }
        return own.build();
    }

    private static ConnectionPoolConfig pool() {
        ConnectionPoolConfig pool = new ConnectionPoolConfig();
        pool.setMaxTotal(CONNECTIONS_PER_SERVER);
        pool.setMaxIdle(CONNECTIONS_PER_SERVER);
        pool.setMaxWait(SILENCE_LIMIT);
        return pool;
    }
}
