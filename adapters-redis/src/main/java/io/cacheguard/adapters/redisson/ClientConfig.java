package io.cacheguard.adapters.redisson;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collection;
import org.jspecify.annotations.Nullable;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.BaseConfig;
import org.redisson.config.BaseMasterSlaveServersConfig;
import org.redisson.config.Config;
import org.redisson.config.EqualJitterDelay;
import org.redisson.config.ReadMode;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration.WithAuthentication;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisPassword;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Translates a Lettuce factory's settings into those of a small Redisson client that serves locks only. */
final class ClientConfig {

    private static final int IDLE_CONNECTIONS = 2;
    private static final int MAX_CONNECTIONS = 16;
    private static final int TIMEOUT_MILLIS = 2000;
    private static final int PING_INTERVAL_MILLIS = 5000;
    private static final int REPLICA_WAIT_MILLIS = 100;

    private final LettuceConnectionFactory settings;
    private final Config config = new Config();

    private ClientConfig(LettuceConnectionFactory settings) {
        this.settings = settings;
    }

    static Config from(LettuceConnectionFactory settings, Duration holdTime) {
        return new ClientConfig(settings).translate(holdTime);
    }

    private Config translate(Duration holdTime) {
        if (settings.getSocketConfiguration() != null || settings.isStartTls()) {
            throw new IllegalArgumentException("The Redisson lock needs TCP or TLS, not a Unix socket or STARTTLS");
        }
        config.setLockWatchdogTimeout(holdTime.toMillis())
                // A lock only saves work, so one that has not reached a replica is good enough.
                .setCheckLockSyncedSlaves(false)
                .setSlavesSyncTimeout(REPLICA_WAIT_MILLIS)
                .setCodec(StringCodec.INSTANCE)
                .setThreads(1)
                .setNettyThreads(2);
        if (settings.isUseSsl()) {
            config.setNettyHook(new LettuceTls(settings.getClientConfiguration()));
        }
        BaseConfig<?> servers = servers();
        servers.setClientName(settings.getClientName());
        servers.setConnectTimeout(TIMEOUT_MILLIS);
        servers.setTimeout(TIMEOUT_MILLIS);
        servers.setPingConnectionInterval(PING_INTERVAL_MILLIS);
        servers.setReconnectionDelay(new EqualJitterDelay(Duration.ofMillis(100), Duration.ofSeconds(2)));
        // The caller has moved on by the time of a retry, and a replayed try would take its own lock twice.
        servers.setRetryAttempts(0);
        return config;
    }

    private BaseConfig<?> servers() {
        if (settings.isClusterAware()) {
            return cluster(requireNonNull(settings.getClusterConfiguration()));
        }
        if (settings.isRedisSentinelAware()) {
            return sentinel(requireNonNull(settings.getSentinelConfiguration()));
        }
        // The factory has no getter for this, and its others answer localhost:6379 for some constructors.
        Object servers = new DirectFieldAccessor(settings).getPropertyValue("configuration");
        return servers instanceof RedisStaticMasterReplicaConfiguration replicated
                ? replicated(replicated)
                : standalone((RedisStandaloneConfiguration) requireNonNull(servers));
    }

    private BaseConfig<?> standalone(RedisStandaloneConfiguration server) {
        signInAs(server);
        return config.useSingleServer()
                .setAddress(address(settings.getHostName(), settings.getPort()))
                .setDatabase(settings.getDatabase())
                .setConnectionMinimumIdleSize(IDLE_CONNECTIONS)
                .setConnectionPoolSize(MAX_CONNECTIONS)
                .setSubscriptionConnectionMinimumIdleSize(0);
    }

    private BaseConfig<?> cluster(RedisClusterConfiguration cluster) {
        signInAs(cluster);
        return mastersOnly(config.useClusterServers()
                .addNodeAddress(addresses(cluster.getClusterNodes()))
                .setCheckSlotsCoverage(false));
    }

    private BaseConfig<?> sentinel(RedisSentinelConfiguration sentinel) {
        signInAs(sentinel);
        return mastersOnly(config.useSentinelServers()
                .addSentinelAddress(addresses(sentinel.getSentinels()))
                .setMasterName(requireNonNull(sentinel.getMaster()).getName())
                .setSentinelUsername(sentinel.getSentinelUsername())
                .setSentinelPassword(text(sentinel.getSentinelPassword()))
                .setDatabase(sentinel.getDatabase())
                .setCheckSentinelsList(false));
    }

    private BaseConfig<?> replicated(RedisStaticMasterReplicaConfiguration replicated) {
        signInAs(replicated);
        return mastersOnly(config.useReplicatedServers()
                .addNodeAddress(replicated.getNodes().stream()
                        .map(node -> address(node.getHostName(), node.getPort()))
                        .toArray(String[]::new))
                .setDatabase(replicated.getDatabase()));
    }

    private void signInAs(WithAuthentication user) {
        config.setUsername(user.getUsername()).setPassword(text(user.getPassword()));
    }

    private String[] addresses(Collection<RedisNode> nodes) {
        return nodes.stream()
                .map(node -> address(node.getRequiredHost(), node.getRequiredPort()))
                .toArray(String[]::new);
    }

    private String address(String host, int port) {
        boolean bareIpv6 = host.contains(":") && !host.startsWith("[");
        return (settings.isUseSsl() ? "rediss://" : "redis://") + (bareIpv6 ? "[" + host + "]" : host) + ":" + port;
    }

    private static BaseConfig<?> mastersOnly(BaseMasterSlaveServersConfig<?> servers) {
        servers.setReadMode(ReadMode.MASTER);
        servers.setMasterConnectionMinimumIdleSize(IDLE_CONNECTIONS);
        servers.setMasterConnectionPoolSize(MAX_CONNECTIONS);
        servers.setSlaveConnectionMinimumIdleSize(0);
        servers.setSubscriptionConnectionMinimumIdleSize(0);
        return servers;
    }

    private static @Nullable String text(RedisPassword password) {
        return password.map(String::new).orElse(null);
    }
}
