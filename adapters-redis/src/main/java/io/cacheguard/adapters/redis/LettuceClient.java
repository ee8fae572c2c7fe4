package io.cacheguard.adapters.redis;

import static io.cacheguard.adapters.redis.Link.SILENCE_LIMIT;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.ClusterTopologyRefreshOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DefaultEventLoopGroupProvider;
import io.lettuce.core.resource.Delay;
import io.lettuce.core.resource.EventLoopGroupProvider;
import java.time.Duration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * A Redis client with the application's addresses, credentials and TLS, and with options of its own: Lettuce's defaults
 * wait for a minute, queue without bound while disconnected, and never notice a Cluster's failover.
 */
final class LettuceClient implements AutoCloseable {

    private static final Duration LONGEST_RECONNECT_DELAY = Duration.ofMillis(500);
    private static final Duration TOPOLOGY_REFRESH = Duration.ofSeconds(5);
    private static final Duration QUICKEST_TOPOLOGY_REFRESH = Duration.ofSeconds(1);
    private static final int MAX_QUEUED_COMMANDS = 100_000;

    /** An open connection and its commands. */
    record Connection(StatefulConnection<byte[], byte[]> handle, RedisClusterAsyncCommands<byte[], byte[]> commands) {}

    /** One thread for both connections, so that a message is answered without waking another. */
    private final EventLoopGroupProvider ioThread = new DefaultEventLoopGroupProvider(1);

    private final ClientResources resources;
    private final LettuceConnectionFactory factory;

    LettuceClient(RedisConfiguration servers, LettuceConnectionFactory settings) {
        resources = ClientResources.builder()
                .eventLoopGroupProvider(ioThread)
                .computationThreadPoolSize(2)
                .reconnectDelay(Delay.exponential(Duration.ZERO, LONGEST_RECONNECT_DELAY, 2, MILLISECONDS))
                .build();
        factory = new LettuceConnectionFactory(servers, configuration(settings, resources));
        factory.start();
    }

    boolean cluster() {
        return factory.isClusterAware();
    }

    Connection connect() {
        AbstractRedisClient client = factory.getRequiredNativeClient();
        if (client instanceof RedisClusterClient cluster) {
            StatefulRedisClusterConnection<byte[], byte[]> connection = cluster.connect(ByteArrayCodec.INSTANCE);
            return new Connection(connection, connection.async());
        }
        StatefulRedisConnection<byte[], byte[]> connection = ((RedisClient) client).connect(ByteArrayCodec.INSTANCE);
        return new Connection(connection, connection.async());
    }

    StatefulRedisPubSubConnection<byte[], byte[]> connectSubscriber() {
        AbstractRedisClient client = factory.getRequiredNativeClient();
        return client instanceof RedisClusterClient cluster
                ? cluster.connectPubSub(ByteArrayCodec.INSTANCE)
                : ((RedisClient) client).connectPubSub(ByteArrayCodec.INSTANCE);
    }

    @Override
    public void close() {
        // The factory would wait without limit, and a Cluster client that has lost a node may never finish.
        factory.getRequiredNativeClient()
                .shutdownAsync(0, 2, SECONDS)
                .orTimeout(2, SECONDS)
                .exceptionally(endsWithItsThread -> null)
                .join();
        factory.destroy();
        resources.shutdown(0, 2, SECONDS).awaitUninterruptibly(3, SECONDS);
        ioThread.shutdown(0, 2, SECONDS).awaitUninterruptibly(3, SECONDS);
    }

    private static LettuceClientConfiguration configuration(
            LettuceConnectionFactory settings, ClientResources resources) {
        LettuceClientConfiguration given = settings.getClientConfiguration();
        LettuceClientConfiguration.LettuceClientConfigurationBuilder own = LettuceClientConfiguration.builder()
                .clientResources(resources)
                .clientOptions(options(settings))
                .commandTimeout(SILENCE_LIMIT);
        given.getClientName().ifPresent(own::clientName);
        given.getRedisCredentialsProviderFactory().ifPresent(own::redisCredentialsProviderFactory);
        if (given.isUseSsl()) {
            LettuceClientConfiguration.LettuceSslClientConfigurationBuilder tls =
                    own.useSsl().verifyPeer(given.getVerifyMode());
            if (given.isStartTls()) {
                tls.startTls();
            }
        }
        return own.build();
    }

    private static ClientOptions options(LettuceConnectionFactory settings) {
        ClientOptions given =
                settings.getClientConfiguration().getClientOptions().orElseGet(ClientOptions::create);
        ClientOptions options = ClientOptions.builder()
                .sslOptions(given.getSslOptions())
                .protocolVersion(given.getConfiguredProtocolVersion())
                .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                .requestQueueSize(MAX_QUEUED_COMMANDS)
                .socketOptions(SocketOptions.builder()
                        .connectTimeout(SILENCE_LIMIT)
                        .keepAlive(true)
                        .build())
                // On a Cluster, the connection's own timeout is not applied to commands without a key, such as PING.
                .timeoutOptions(TimeoutOptions.enabled(SILENCE_LIMIT))
                .build();
        return settings.isClusterAware()
                ? ClusterClientOptions.builder(options)
                        // Shards are connected on first use, and rejecting would fail each shard's first command.
                        .disconnectedBehavior(ClientOptions.DisconnectedBehavior.ACCEPT_COMMANDS)
                        .topologyRefreshOptions(ClusterTopologyRefreshOptions.builder()
                                .enablePeriodicRefresh(TOPOLOGY_REFRESH)
                                .adaptiveRefreshTriggersTimeout(QUICKEST_TOPOLOGY_REFRESH)
                                .build())
                        .build()
                : options;
    }
}
