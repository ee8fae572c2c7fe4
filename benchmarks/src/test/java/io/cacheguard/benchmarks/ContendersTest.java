package io.cacheguard.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.params.provider.EnumSource.Mode.MATCH_NONE;

import com.google.common.collect.Sets;
import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.Node;
import io.cacheguard.benchmarks.contender.Scene;
import io.cacheguard.benchmarks.contender.Shop;
import io.cacheguard.testkit.server.RedisServer;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

final class ContendersTest {

    /** Those that need ZooKeeper or a Spring context, or cache as another does, are checked apart or by their rows. */
    private static final String SLOW_OR_UNCACHED = ".*(ZOOKEEPER|CURATOR|ANNOTATED|GUARD_REDISSON|CONSTANT).*";

    @AutoClose
    private static final RedisServer REDIS = RedisServer.start();

    @BeforeEach
    void emptyRedis() {
        REDIS.command("FLUSHALL");
    }

    @ParameterizedTest
    @EnumSource(
            mode = MATCH_NONE,
            names = {"CAFFEINE", SLOW_OR_UNCACHED})
    void whatOneNodeLoadedAnotherReadsFromRedis(Contender contender) throws Exception {
        List<Shop> shops = List.of(Shop.of(0, 100), Shop.of(1, 200), Shop.of(2, 10_000));
        try (Fleet fleet = new Fleet(contender, 2, new Scene(REDIS.port(), id -> shops.get((int) id)));
                CommandCounter commands = new CommandCounter(REDIS.port())) {
            for (Shop shop : shops) {
                fleet.read(0, shop);
            }
            assertThat(fleet.takeLoads()).isEqualTo(shops.size());
            // Spring's default writer stores in the background.
            await().until(() -> entries(contender) == shops.size());
            long before = commands.settled().sent();

            for (Shop shop : shops) {
                fleet.read(1, shop);
            }

            assertThat(fleet.takeLoads()).isZero();
            assertThat(commands.settled().sent() - before).isGreaterThanOrEqualTo(shops.size());
            assertThatIllegalStateException()
                    .isThrownBy(() -> fleet.read(1, Shop.of(1, 201)))
                    .withMessageContaining("wrong answer");
        }
    }

    @ParameterizedTest
    @EnumSource(mode = MATCH_NONE, names = SLOW_OR_UNCACHED)
    void onlyThoseWithALocalTierReadAgainWithoutRedis(Contender contender) throws Exception {
        Shop shop = Shop.of(1, 200);
        try (Fleet fleet = new Fleet(contender, 1, new Scene(REDIS.port(), id -> shop))) {
            boolean local = NearHit.direct().contenders().contains(contender);
            fleet.read(0, shop);

            await().until(() -> {
                try (CommandCounter commands = new CommandCounter(REDIS.port())) {
                    for (int i = 0; i < 20; i++) {
                        fleet.read(0, shop);
                    }
                    long sent = commands.settled().sent();
                    return local ? sent == 0 : sent >= 20;
                }
            });
        }
    }

    @ParameterizedTest
    @CsvSource({"CACHEGUARD_DEFAULT, true", "CACHEGUARD_MUTABLE, false"})
    void onlyTheImmutableValueIsSharedBetweenHits(Contender contender, boolean shared) throws Exception {
        try (Fleet fleet = new Fleet(contender, 1, new Scene(REDIS.port(), id -> Shop.of(id, 200)))) {
            Node node = fleet.node(0);
            await().until(() -> node.holds(1L));

            Shop first = node.get(1L);

            assertThat(node.get(1L)).isEqualTo(first).satisfies(second -> {
                if (shared) {
                    assertThat(second).isSameAs(first);
                } else {
                    assertThat(second).isNotSameAs(first);
                }
            });
        }
    }

    @Test
    void annotatedContendersStoreTheSameBytesUnderKeysOfTheirOwn() throws Exception {
        Shop shop = Shop.of(1, 200);
        Scene scene = new Scene(REDIS.port(), _ -> shop);
        try (Fleet springs = new Fleet(Contender.SPRING_ANNOTATED_REDIS, 1, scene);
                Fleet guarded = new Fleet(Contender.CACHEGUARD_ANNOTATED_DEFAULT, 1, scene)) {
            String json = storedBy(springs, shop);

            assertThat(storedBy(guarded, shop)).startsWith("{").isEqualTo(json);
            assertThat(guarded.takeLoads()).isPositive();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "CACHEGUARD_ANNOTATED_DEFAULT, false, false",
        "CACHEGUARD_ANNOTATED_NEAR, true, true",
        "CACHEGUARD_ANNOTATED_MUTABLE, true, false"
    })
    void annotatedContendersHaveNearCopiesAsTheirTitlesSay(Contender contender, boolean near, boolean shared)
            throws Exception {
        Shop shop = Shop.of(1, 200);
        try (Fleet fleet = new Fleet(contender, 1, new Scene(REDIS.port(), _ -> shop))) {
            Node node = fleet.node(0);
            storedBy(fleet, shop);

            await().untilAsserted(() -> {
                Set<Shop> instances = Sets.newIdentityHashSet();
                try (CommandCounter commands = new CommandCounter(REDIS.port())) {
                    for (int i = 0; i < 20; i++) {
                        instances.add(node.get(1L));
                    }
                    assertThat(commands.settled().sent()).matches(sent -> near ? sent == 0 : sent >= 20);
                }
                assertThat(instances).containsOnly(shop).hasSize(shared ? 1 : 20);
            });
        }
    }

    /** A node that is still connecting stores nothing, and Spring's default writer stores in the background. */
    private static String storedBy(Fleet fleet, Shop shop) {
        String key = fleet.node(0).redisKey(fleet.key(shop));
        await().until(() -> {
            fleet.read(0, shop);
            return REDIS.command("EXISTS", key).equals("1");
        });
        return REDIS.command("GET", key);
    }

    private static long entries(Contender contender) {
        return contender == Contender.REDISSON_LOCAL
                ? Long.parseLong(REDIS.command("HLEN", contender.name()).strip())
                : REDIS.command("KEYS", '*' + contender.name() + ":*").lines().count();
    }
}
