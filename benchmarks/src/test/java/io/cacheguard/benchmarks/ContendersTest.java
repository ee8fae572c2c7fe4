package io.cacheguard.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.Shop;
import io.cacheguard.testkit.server.RedisServer;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class ContendersTest {

    @AutoClose
    private static final RedisServer REDIS = RedisServer.start();

    @ParameterizedTest
    @EnumSource
    void whatOneNodeLoadedAnotherReadsFromRedis(Contender contender) throws Exception {
        List<Shop> shops = List.of(Shop.of(0, 100), Shop.of(1, 200), Shop.of(2, 10_000));
        try (Fleet fleet = new Fleet(contender, 2, REDIS, id -> shops.get((int) id));
                CommandCounter commands = new CommandCounter(REDIS)) {
            for (Shop shop : shops) {
                fleet.read(0, shop);
            }
            assertThat(fleet.takeLoads()).isEqualTo(shops.size());
            // Spring's default writer stores in the background.
            await().until(() ->
                    REDIS.command("KEYS", '*' + contender.name() + ":*").lines().count() == shops.size());
            long before = commands.settled();

            for (Shop shop : shops) {
                fleet.read(1, shop);
            }

            assertThat(fleet.takeLoads()).isZero();
            assertThat(commands.settled() - before).isGreaterThanOrEqualTo(shops.size());
            assertThatIllegalStateException()
                    .isThrownBy(() -> fleet.read(1, Shop.of(1, 201)))
                    .withMessageContaining("wrong answer");
        }
    }
}
