package com.example.shops;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.testkit.server.RedisServer;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

@SpringBootTest
@DirtiesContext
final class ShopsOnRedisTest {

    private static final int CALLERS = 32;

    // snippet: redis
    @AutoClose
    private static final RedisServer REDIS = RedisServer.start();

    @DynamicPropertySource
    static void useTheThrowawayRedis(DynamicPropertyRegistry properties) {
        properties.add("spring.data.redis.host", () -> "127.0.0.1");
        properties.add("spring.data.redis.port", REDIS::port);
    }
    // end snippet

    @Autowired
    private Shops shops;

    @Autowired
    private ShopTable table;

    @Test
    void callersThatMissTogetherCauseOneQuery() throws InterruptedException {
        ExecutorService callers = Executors.newFixedThreadPool(CALLERS);
        int before = table.queries();
        List<Future<Optional<Shop>>> answers = callers.invokeAll(Collections.nCopies(CALLERS, () -> shops.find(42)));
        callers.shutdown();

        assertThat(answers).extracting(Future::get).containsOnly(Optional.of(new Shop(42, "Tea house")));
        assertThat(table.queries() - before).isEqualTo(1);
        assertThat(REDIS.command("EXISTS", "shops::42")).isEqualTo("1");
    }

    @Test
    void aSavedShopReplacesItsCachedAbsence() {
        assertThat(shops.find(7)).isEmpty();
        shops.save(new Shop(7, "Noodle bar"));
        assertThat(shops.find(7)).contains(new Shop(7, "Noodle bar"));
    }
}
