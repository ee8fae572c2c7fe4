package io.cacheguard.adapters.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheguard.adapters.redis.RedisStore;
import io.cacheguard.adapters.redisson.RedissonLocks;
import io.cacheguard.domain.lock.HeldLock;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.testkit.contract.CacheStoreContract;
import io.cacheguard.testkit.contract.LockProviderContract;
import io.cacheguard.testkit.contract.RosterContract;
import io.cacheguard.testkit.contract.SharedStoreContract;
import io.cacheguard.testkit.server.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Runs the contracts of the store, its shared part, the roster and both locks on one set of servers, as users with the documented ACL. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TopologyContract {
    private static final Duration HOLD_TIME = Duration.ofMillis(1500);

    private static final List<String> REDISSONS_PROBES = List.of("test1", "pubsub|numpat", "pubsub|shardnumsub");
    private static final Pattern DENIED = Pattern.compile("\nobject\n(.*)");

    private final DocumentedUser storeUser;
    final DocumentedUser sharedUser;
    final DocumentedUser jedisUser;
    private final DocumentedUser redissonUser;

    /** @param aclRows the rows of the manual's ACL table that this topology needs besides the first */
    TopologyContract(String... aclRows) {
        List<String> rows = new ArrayList<>(List.of("always"));
        rows.addAll(List.of(aclRows));
        storeUser = new DocumentedUser("store", List.copyOf(rows));
        sharedUser = storeUser.with("shared", "with Spring's caches");
        jedisUser = rows.contains("on a Cluster") ? sharedUser.with("jedis", "with Jedis on a Cluster") : sharedUser;
        redissonUser = storeUser.with("redisson", "with the Redisson lock");
    }

    /** Returns the masters and replicas. */
    abstract List<RedisServer> servers();

    abstract LettuceConnectionFactory settings(DocumentedUser user);

    int database() {
        return 0;
    }

    @BeforeAll
    final void createUsers() {
        Stream.of(storeUser, sharedUser, jedisUser, redissonUser)
                .distinct()
                .forEach(user -> servers().forEach(user::createOn));
    }

    @AfterAll
    final void nothingButProbesWasDenied() {
        assertThat(servers().stream()
                        .flatMap(server ->
                                DENIED.matcher(server.command("ACL", "LOG")).results())
                        .map(denial -> denial.group(1))
                        .distinct())
                .isSubsetOf(REDISSONS_PROBES);
    }

    final RedisStore store(String namespace) {
        return RedisStore.connect(settings(storeUser), namespace);
    }

    private LockProvider redisson(String namespace) {
        return RedissonLocks.connect(settings(redissonUser), namespace, HOLD_TIME);
    }

    private long keys(String namespace) {
        return servers().stream()
                .filter(server -> server.info("role").equals("master"))
                .flatMap(master -> master.command("-n", "" + database(), "KEYS", "*" + namespace + "*")
                        .lines())
                .count();
    }

    @Test
    final void locksOfBothKindsAreRenewedInWhateverSlot() {
        List<String> names = List.of("a", "b", "c", "d");
        try (RedisStore store = store("renewed");
                LockProvider redisson = redisson("renewed")) {
            List<HeldLock> held = Stream.of(store.setNxLocks(HOLD_TIME), redisson)
                    .flatMap(locks -> locks.tryLock(names).toCompletableFuture().join().values().stream())
                    .toList();
            long keys = keys("renewed");

            await().during(HOLD_TIME.plusMillis(500)).until(() -> keys("renewed") == keys);

            assertThat(held)
                    .hasSize(8)
                    .noneMatch(lock -> lock.lost().toCompletableFuture().isDone());
        }
    }

    @Nested
    class Store extends CacheStoreContract {
        @Override
        protected CacheStore open(String namespace) {
            return store(namespace);
        }
    }

    @Nested
    class Shared extends SharedStoreContract {
        @Override
        protected CacheStore open(String namespace) {
            return RedisStore.connect(settings(sharedUser), namespace);
        }
    }

    @Nested
    class TheRoster extends RosterContract {
        @Override
        protected CacheStore open(String namespace) {
            return store(namespace);
        }
    }

    @Nested
    class SetNx extends LockProviderContract {
        @Override
        protected LockProvider open(String namespace) {
            return new LocksWithStore(store(namespace), HOLD_TIME);
        }

        @Override
        protected long footprint(String namespace) {
            return keys(namespace);
        }
    }

    @Nested
    class OnRedisson extends LockProviderContract {
        @Override
        protected LockProvider open(String namespace) {
            return redisson(namespace);
        }

        @Override
        protected long footprint(String namespace) {
            return keys(namespace);
        }

        @Override
        protected long restingFootprint() {
            return 1;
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
}
