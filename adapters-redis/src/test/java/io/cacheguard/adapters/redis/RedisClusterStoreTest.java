package io.cacheguard.adapters.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.testkit.contract.CacheStoreContract;
import io.cacheguard.testkit.server.RedisCluster;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

class RedisClusterStoreTest extends CacheStoreContract {

    @AutoClose
    private static final RedisCluster CLUSTER = RedisCluster.start();

    @Override
    protected RedisStore open(String namespace) {
        return RedisStore.connect(
                new LettuceConnectionFactory(new RedisClusterConfiguration(
                        List.of(CLUSTER.servers().get(0).address()))),
                namespace);
    }

    @Test
    void locksInManySlotsAreTriedTogether() {
        RedisStore store = open(namespace);
        closedAfterTest(store);
        List<String> names = List.of("x", "x/0", "{a}", "{}", "a{b", "", "k".repeat(10_000));

        assertThat(store.setNxLocks().tryLock(names).toCompletableFuture().join())
                .containsOnlyKeys(names);
        assertThat(store.setNxLocks().tryLock(names).toCompletableFuture().join())
                .isEmpty();
    }
}
