package io.cacheguard.springtests;

import static io.cacheguard.springtests.Threads.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.testkit.server.RedisServer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RestartTest {

    @Test
    void writesWhileRedisIsDownHoldAfterItHasLoadedItsSnapshot() {
        Application application = Application.of()
                .with("cacheguard.backend-timeout", "2s")
                .with("cacheguard.caches.shops.near-size", "1MB");
        try (RedisServer redis = RedisServer.start()) {
            Map<String, Object> properties = new HashMap<>(application.properties);
            properties.putAll(redis.properties());
            try (Node node = Node.start(application, true, properties, List.of())) {
                Shops shops = node.shops();
                for (String key : List.of("evicted", "put", "untouched")) {
                    waitUntil(() -> {
                        shops.find(key, () -> "old");
                        return node.redis().hasKey("shops::" + key);
                    });
                }
                redis.save();
                redis.kill();
                shops.save("evicted", () -> "between");
                shops.update("evicted", () -> {});
                shops.update("put", () -> {});
                shops.save("put", () -> "new");
                redis.revive();

                waitUntil(() -> {
                    shops.find("fresh", () -> "cached");
                    return shops.find("fresh", () -> "loaded again").equals("cached");
                });
                assertThat(node.redis().keys("shops::*"))
                        .contains("shops::untouched")
                        .doesNotContain("shops::evicted");
                assertThat(shops.find("evicted", () -> "new")).isEqualTo("new");
                assertThat(shops.find("put", () -> "new")).isEqualTo("new");
            }
        }
    }
}
