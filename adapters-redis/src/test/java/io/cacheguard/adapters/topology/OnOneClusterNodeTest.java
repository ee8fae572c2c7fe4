package io.cacheguard.adapters.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.adapters.redis.RedisStore;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.SharedStore;
import io.cacheguard.domain.store.SharedStore.Evict;
import io.cacheguard.testkit.contract.RosterContract;
import io.cacheguard.testkit.server.FaultProxy;
import io.cacheguard.testkit.server.RedisServer;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** A Redis that refuses commands over two slots, given by host and port as some hosted services are. */
final class OnOneClusterNodeTest extends RosterContract {

    @AutoClose
    private static final RedisServer REDIS = RedisServer.startWithAllSlots();

    @Override
    protected CacheStore open(String namespace) {
        return RedisStore.connect("redis://" + REDIS.address(), namespace);
    }

    @Test
    void everyLibrarySplitsItsCommandsBySlot() {
        var server = new RedisStandaloneConfiguration("127.0.0.1", REDIS.port());
        assertThat(REDIS.command("MGET", "a", "b")).contains("CROSSSLOT");
        try (RedissonFactories redisson = new RedissonFactories()) {
            for (RedisConnectionFactory factory : List.of(
                    new LettuceConnectionFactory(server),
                    new JedisConnectionFactory(server),
                    redisson.single(REDIS.port()))) {
                try (RedisStore store = RedisStore.connect(factory, namespace)) {
                    Exchange.check(store);
                    assertThat(Exchange.done(store.shared()
                                    .orElseThrow()
                                    .write(
                                            List.of(
                                                    new Evict(new SharedKey("a"), SharedStore.Spare.NOTHING),
                                                    new Evict(new SharedKey("b"), SharedStore.Spare.NOTHING)),
                                            1)))
                            .hasSize(2);
                }
            }
        }
    }

    @Test
    void itIsFoundOutAlsoWhenRedisAppearsLate() {
        try (FaultProxy link = FaultProxy.to(REDIS.port())) {
            link.refuse();
            try (RedisStore late = RedisStore.connect("redis://127.0.0.1:" + link.port(), namespace)) {
                link.resume();

                BlockingLibraryContract.awaitWorking(late);
            }
        }
    }
}
