package io.cacheguard.adapters.redisson;

import static io.cacheguard.domain.lock.LockProvider.DEFAULT_HOLD_TIME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheguard.adapters.topology.SelfSigned;
import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.testkit.server.ChildProcess;
import io.cacheguard.testkit.server.Ports;
import io.cacheguard.testkit.server.RedisServer;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.SslVerifyMode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisSocketConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

class RedissonSettingsTest {

    @TempDir
    Path files;

    @Test
    void theUserPasswordAndDatabaseAreUsed() {
        try (RedisServer redis = RedisServer.start("--requirepass", "for-the-default-user")) {
            redis.command("ACL", "SETUSER", "shop", "on", ">p@ss/w:rd", "allkeys", "allchannels", "allcommands");
            var server = new RedisStandaloneConfiguration("127.0.0.1", redis.port());
            server.setUsername("shop");
            server.setPassword("p@ss/w:rd");
            server.setDatabase(3);

            assertLocksIn(new LettuceConnectionFactory(server), redis, 3);
        }
    }

    @Test
    void aWrongPasswordFailsTriesAndSaysSo() {
        try (RedisServer redis = RedisServer.start("--requirepass", "right")) {
            var server = new RedisStandaloneConfiguration("127.0.0.1", redis.port());
            server.setPassword("wrong");

            assertRefused(new LettuceConnectionFactory(server), "WRONGPASS");
        }
    }

    @Test
    void theMasterIsFoundThroughASentinel() {
        int port = Ports.free();
        try (RedisServer redis = RedisServer.start("--requirepass", "data");
                var _ = sentinel(port, redis)) {
            var sentinels = new RedisSentinelConfiguration("main", Set.of("127.0.0.1:" + port));
            sentinels.setSentinelPassword("sentinel");
            sentinels.setPassword("data");
            sentinels.setDatabase(2);

            assertLocksIn(new LettuceConnectionFactory(sentinels), redis, 2);
        }
    }

    @Test
    void theMasterIsFoundInAFixedListOfNodes() {
        try (RedisServer master = RedisServer.start();
                RedisServer replica = RedisServer.start("--replicaof", "127.0.0.1", "" + master.port())) {
            var nodes = new RedisStaticMasterReplicaConfiguration("127.0.0.1", replica.port());
            nodes.addNode("127.0.0.1", master.port());

            assertLocksIn(new LettuceConnectionFactory(nodes), master, 0);
        }
    }

    @Test
    void tlsUsesLettucesKeysAndVerifiesAsItIsToldTo() throws Exception {
        SelfSigned certificate = new SelfSigned(files);
        SslOptions trusting = certificate.trusting();
        SslOptions wary = certificate.wary();
        int port = Ports.free();

        try (RedisServer redis = certificate.startRedis(port)) {
            assertLocksIn(tls("localhost", port, trusting, SslVerifyMode.FULL), redis, 0);
            assertLocksIn(tls("127.0.0.1", port, trusting, SslVerifyMode.CA), redis, 0);
            assertLocksIn(tls("127.0.0.1", port, wary, SslVerifyMode.NONE), redis, 0);
            assertRefused(tls("127.0.0.1", port, trusting, SslVerifyMode.FULL), "subject alternative names");
            assertRefused(tls("localhost", port, wary, SslVerifyMode.FULL), "certification path");
        }
    }

    @Test
    void aUnixSocketIsRefusedAtOnce() {
        var socket = new RedisSocketConfiguration(files.resolve("redis.sock").toString());

        assertThatIllegalArgumentException()
                .isThrownBy(() -> connect(new LettuceConnectionFactory(socket)))
                .withMessageContaining("Unix socket");
    }

    @Test
    void aHoldTimeTooShortForTheWatchdogIsRefused() {
        var settings = new LettuceConnectionFactory("127.0.0.1", Ports.free());

        assertThatIllegalArgumentException()
                .isThrownBy(() -> RedissonLocks.connect(settings, "shop", Duration.ofMillis(4)))
                .withMessageContainingAll("holdTime", "PT0.004S");
    }

    private static void assertLocksIn(LettuceConnectionFactory settings, RedisServer redis, int database) {
        try (LockProvider locks = connect(settings)) {
            assertThat(locks.tryLock(List.of("k")).toCompletableFuture().join()).containsOnlyKeys("k");
            assertThat(redis.command("-n", "" + database, "KEYS", "cacheguard:shop:redisson:*"))
                    .isNotEmpty();
        }
    }

    private static void assertRefused(LettuceConnectionFactory settings, String reason) {
        try (LockProvider locks = connect(settings)) {
            assertThatThrownBy(locks.tryLock(List.of("k")).toCompletableFuture()::join)
                    .hasCauseInstanceOf(BackendException.class)
                    .hasStackTraceContaining(reason);
        }
    }

    private static LockProvider connect(LettuceConnectionFactory settings) {
        return RedissonLocks.connect(settings, "shop", DEFAULT_HOLD_TIME);
    }

    private static ChildProcess sentinel(int port, RedisServer master) {
        String script = """
                cat > sentinel.conf <<END
                bind 127.0.0.1
                port %s
                requirepass sentinel
                sentinel monitor main 127.0.0.1 %s 1
                sentinel auth-pass main data
                END
                exec redis-server sentinel.conf --sentinel
                """.formatted(port, master.port());
        return ChildProcess.start("sentinel", List.of("sh", "-c", script), log -> log.contains("+monitor"));
    }

    private static LettuceConnectionFactory tls(String host, int port, SslOptions keys, SslVerifyMode mode) {
        LettuceClientConfiguration client = LettuceClientConfiguration.builder()
                .clientOptions(ClientOptions.builder().sslOptions(keys).build())
                .useSsl()
                .verifyPeer(mode)
                .build();
        return new LettuceConnectionFactory(new RedisStandaloneConfiguration(host, port), client);
    }
}
