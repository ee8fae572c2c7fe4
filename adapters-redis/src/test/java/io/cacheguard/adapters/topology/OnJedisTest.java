package io.cacheguard.adapters.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheguard.adapters.redis.RedisStore;
import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.testkit.server.FaultProxy;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;

final class OnJedisTest extends BlockingLibraryContract {

    /** Is loaded by a class loader that has Jedis and no other client library. */
    public static final class Application implements IntConsumer {
        @Override
        public void accept(int port) {
            var factory = new JedisConnectionFactory(new RedisStandaloneConfiguration("127.0.0.1", port));
            assertThat(RedisStore.refusal(factory)).isEmpty();
            assertThat(RedisStore.class.getDeclaredMethods()).isNotEmpty();
            try (RedisStore store = RedisStore.connect(factory, "alone")) {
                Exchange.check(store);
                Exchange.done(store.shared().orElseThrow().probe());
            }
        }
    }

    @Override
    JedisConnectionFactory settings(int port) {
        return new JedisConnectionFactory(new RedisStandaloneConfiguration("127.0.0.1", port));
    }

    @Test
    void itNeedsNeitherLettuceNorNetty() throws Exception {
        List<URL> path = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!entry.isEmpty() && !new File(entry).getName().matches("(lettuce|netty|reactor|redisson).*")) {
                path.add(new File(entry).toURI().toURL());
            }
        }
        try (var loader = new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            assertThat(loader.getResource("io/lettuce/core/RedisURI.class")).isNull();

            ((IntConsumer) loader.loadClass(Application.class.getName())
                            .getConstructor()
                            .newInstance())
                    .accept(redis.port());
        }
    }

    @Test
    void itUsesTheApplicationsSettingsButNotItsFactory() {
        var server = new RedisStandaloneConfiguration("127.0.0.1", redis.port());
        server.setDatabase(5);
        var factory = new JedisConnectionFactory(
                server,
                JedisClientConfiguration.builder()
                        .customizeClientConfig(config -> config.clientName("shop"))
                        .build());
        factory.afterPropertiesSet();
        try (RedisStore store = RedisStore.connect(factory, "stopped")) {
            factory.destroy();

            Exchange.check(store);

            assertThat(redis.command("CLIENT", "LIST")).containsPattern("name=shop .* db=5 .*cmd=eval");
        }
        await().untilAsserted(() -> assertThat(redis.command("CLIENT", "LIST")).doesNotContain("name=shop"));
    }

    @Test
    void silentConnectionsAreReplaced() {
        try (FaultProxy link = FaultProxy.to(redis.port());
                RedisStore store = store(link.port(), "silent")) {
            String channel = redis.command("PUBSUB", "CHANNELS", "cacheguard:silent:0:acknowledgements:*");
            link.stallReplies();

            assertThatThrownBy(() -> store.read(KEYS).toCompletableFuture().join())
                    .hasCauseInstanceOf(BackendException.class);

            // On another lane, since a caller hears of a failure just before its own lane is free again.
            assertThat(store.shared()
                            .orElseThrow()
                            .read(new SharedKey("any"), Duration.ZERO, Duration.ZERO)
                            .toCompletableFuture())
                    .isCompletedExceptionally();
            await().untilAsserted(() ->
                    assertThat(redis.command("PUBSUB", "CHANNELS", channel)).isEmpty());
            link.resume();
            awaitWorking(store);
        }
    }
}
