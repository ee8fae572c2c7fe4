package io.cacheguard.bootstrap;

import static io.cacheguard.bootstrap.Caller.shop;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.testkit.server.RedisServer;
import io.cacheguard.testkit.server.ZooKeeperServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class ProfilesTest {

    @AutoClose
    private static final ZooKeeperServer ZOOKEEPER = ZooKeeperServer.start();

    @Test
    void withNoProfileNothingContactsRedisOrZooKeeper() throws Exception {
        try (ServerSocketChannel backend = ServerSocketChannel.open()) {
            backend.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                    .configureBlocking(false);
            int port = backend.socket().getLocalPort();

            try (Node node = start("", port, "127.0.0.1:" + port)) {
                expectService(node.caller());
                expectHealth(node.caller(), "UP");
                node.caller().get("/actuator/prometheus").expect(200);
            }

            assertThat(backend.accept())
                    .as("a connection that waits to be accepted")
                    .isNull();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"setnx", "redisson", "zookeeper"})
    void aProfileCachesInRedisUnderItsLockAndOutlivesRedis(String profile) {
        try (RedisServer redis = RedisServer.start();
                Node node = start(profile, redis.port(), ZOOKEEPER.connectString())) {
            assertThat(node.context().getBean(LockProvider.class).getClass().getSimpleName())
                    .containsIgnoringCase(profile);
            await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
                node.caller().get("/shops/1").expect(200);
                assertThat(redis.command("keys", "*")).contains("shops");
            });
            expectService(node.caller());
            expectHealth(node.caller(), "UP");

            redis.kill();

            expectService(node.caller());
            expectHealth(node.caller(), "DEGRADED");
            assertThat(node.caller()
                            .get("/actuator/health/backends")
                            .expect(200)
                            .json()
                            .at("/components/cacheGuard/details/away")
                            .toString())
                    .contains("store");
            assertThat(node.caller()
                            .get("/actuator/health/readiness")
                            .expect(200)
                            .body())
                    .contains("UP");
        }
    }

    private static Node start(String profile, int redisPort, String zooKeeper) {
        return Node.start(
                "spring.profiles.active=" + profile,
                "spring.data.redis.host=127.0.0.1",
                "spring.data.redis.port=" + redisPort,
                "cacheguard.zookeeper.connect-string=" + zooKeeper);
    }

    private static void expectService(Caller api) {
        String path = api.create("Before");
        assertThat(api.nameAt(path)).isEqualTo("Before");
        api.put(path, shop("After")).expect(200);
        assertThat(api.nameAt(path)).isEqualTo("After");
    }

    private static void expectHealth(Caller api, String status) {
        await().until(
                        () -> api.get("/actuator/health")
                                .expect(200)
                                .json()
                                .get("status")
                                .stringValue(),
                        status::equals);
    }
}
