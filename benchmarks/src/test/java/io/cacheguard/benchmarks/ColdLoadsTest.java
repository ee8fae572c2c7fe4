package io.cacheguard.benchmarks;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.Shop;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ColdLoadsTest {

    @AutoClose
    private static final Run RUN = new Run(Options.parse(), new Report(System.out));

    @ParameterizedTest
    @CsvSource({
        "CACHEGUARD_DEFAULT, 1",
        "RECIPE, 100",
        "CACHEGUARD_ANNOTATED_DEFAULT, 100",
        "SPRING_ANNOTATED_REDIS, 100"
    })
    void aRoundFindsItsEntriesInRedisRemovesThemAndCountsTheOriginsCalls(Contender contender, double originCalls) {
        ColdLoads batches = new ColdLoads(100, 200);
        try (Fleet fleet = new Fleet(contender, 1, RUN.scene(id -> Shop.of(id, 200)));
                Crowd caller = new Crowd(1)) {
            // A node that is still connecting stores nothing.
            Rate rate =
                    await().until(() -> batches.round(RUN, fleet, caller, Duration.ZERO), round -> round.median() > 0);

            assertThat(rate.originCalls()).isEqualTo(originCalls);
            assertThat(RUN.redis.keys("*" + fleet.node(0).redisKey("[0-9]*"))).isEmpty();
        }
    }

    @Test
    void aRoundLastsUntilItsLastEntryArrives() {
        RUN.redis.set("early", "");
        CompletableFuture<Long> sent = CompletableFuture.supplyAsync(
                () -> {
                    long now = System.nanoTime();
                    RUN.redis.set("late", "");
                    return now;
                },
                CompletableFuture.delayedExecutor(200, MILLISECONDS));

        long end = ColdLoads.awaitStored(RUN, List.of(new String[] {"early"}, new String[] {"late"}));

        assertThat(end).isGreaterThan(sent.join());
    }
}
