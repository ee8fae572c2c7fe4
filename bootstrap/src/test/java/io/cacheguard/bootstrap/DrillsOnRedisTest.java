package io.cacheguard.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.testkit.server.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

final class DrillsOnRedisTest extends DrillContract {
    @AutoClose
    private static final RedisServer REDIS = RedisServer.start();

    @AutoClose
    private static final Node NODE = start();

    @Override
    Caller api() {
        return NODE.caller();
    }

    @AfterEach
    void nothingOfADrillIsLeftInRedisOrInTheMetrics() {
        // Locks are released after their callers have been answered.
        await().atMost(Duration.ofSeconds(3))
                .untilAsserted(() -> assertThat(REDIS.command("keys", "*")).isEqualTo("cacheguard:cacheguard:roster"));
        assertThat(REDIS.command("hkeys", "cacheguard:cacheguard:roster")).isEqualTo("state");
        assertThat(api().get("/actuator/prometheus").expect(200).body()).doesNotContain("drill-");
    }

    @Test
    void drillsOnTwoNodesAtOnceDoNotDisturbEachOther() {
        try (Node other = start()) {
            CompletableFuture<Reply> there =
                    CompletableFuture.supplyAsync(() -> other.caller().post("/drills/race", ""));
            Reply here = api().post("/drills/race", "");

            assertThat(List.of(Sides.of(here), Sides.of(there.join()))).allSatisfy(sides -> {
                assertThat(sides.aside("originLoads")).isEqualTo(8);
                assertThat(sides.aside("oldReads")).isEqualTo(200);
                assertThat(sides.guarded("oldReads")).isZero();
            });
            assertThat(here.json().required("store").stringValue()).isEqualTo("RedisStore");
            assertThat(here.json().required("lock").stringValue()).isEqualTo("SetNxLocks");
        }
    }

    @Test
    void withoutRedisADrillFailsRatherThanMislead() {
        REDIS.kill();
        try {
            api().post("/drills/race", "").expectProblem(503, "the store is out of reach");
        } finally {
            REDIS.restart();
            awaitRedis(NODE);
        }
    }

    private static Node start() {
        return awaitRedis(Node.start(
                "spring.profiles.active=setnx",
                "spring.data.redis.host=127.0.0.1",
                "spring.data.redis.port=" + REDIS.port()));
    }

    private static Node awaitRedis(Node node) {
        CacheStore store = node.context().getBean(CacheStore.class);
        await().atMost(Duration.ofSeconds(30))
                .pollInSameThread() // Another would wait for this class to be initialised.
                .ignoreExceptions()
                .until(() -> store.read(List.of(new CacheKey("any", "")))
                                .toCompletableFuture()
                                .get()
                                .size()
                        == 1);
        return node;
    }
}
