package com.example.plain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheguard.testkit.server.RedisServer;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

final class MainTest {

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @Test
    void aLaterRunFindsInRedisWhatAnEarlierOneLoaded() {
        String url = "redis://127.0.0.1:" + redis.port();
        assertThat(Main.nameOfShop(42, url, new ShopTable())).isEqualTo("Tea house");

        // A run that is slow to connect reads the table instead, so it may take more than one.
        await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
            ShopTable table = new ShopTable();
            assertThat(Main.nameOfShop(42, url, table)).isEqualTo("Tea house");
            assertThat(table.queries()).isZero();
        });
    }
}
