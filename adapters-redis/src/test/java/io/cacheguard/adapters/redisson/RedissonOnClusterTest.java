package io.cacheguard.adapters.redisson;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.testkit.contract.LockProviderContract;
import io.cacheguard.testkit.server.RedisCluster;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

class RedissonOnClusterTest extends LockProviderContract {

    private static final Duration HOLD_TIME = Duration.ofMillis(1500);

    private static RedisCluster cluster;

    @BeforeAll
    static void startCluster() {
        cluster = RedisCluster.start();
    }

    @AfterAll
    static void stopCluster() {
        cluster.close();
    }

    @Override
    protected LockProvider open(String namespace) {
        var nodes =
                new RedisClusterConfiguration(List.of(cluster.servers().get(0).address()));
        return RedissonLocks.connect(new LettuceConnectionFactory(nodes), namespace, HOLD_TIME);
    }

    @Override
    protected long footprint(String namespace) {
        return cluster.shards().stream()
                .flatMap(shard ->
                        shard.master().command("KEYS", "*" + namespace + "*").lines())
                .count();
    }

    @Override
    protected long restingFootprint() {
        return 1;
    }

    @Test
    void locksInDifferentSlotsAreAllRenewed() {
        assertThat(node().tryLock(List.of("a", "b", "c")).toCompletableFuture().join())
                .hasSize(3);

        await().during(HOLD_TIME.multipliedBy(2)).until(() -> footprint(namespace) == restingFootprint() + 3);
    }

    @Test
    void bracesInTheNamespaceDoNotSplitALockOverSlots() {
        for (String awkward : List.of("{", "}", "{}", "{a}", "a}{b")) {
            assertThat(tryLock(closedAfterTest(open(awkward)), "k")
                            .orElseThrow()
                            .release())
                    .as(awkward)
                    .succeedsWithin(HOLD_TIME);
        }
    }
}
