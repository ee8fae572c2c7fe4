package io.cacheguard.adapters.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheguard.adapters.redis.RedisStore;
import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.roster.Position;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.testkit.contract.CacheStoreContract;
import io.cacheguard.testkit.contract.LockProviderContract;
import io.cacheguard.testkit.contract.RosterContract;
import io.cacheguard.testkit.contract.SharedStoreContract;
import io.cacheguard.testkit.server.FaultProxy;
import io.cacheguard.testkit.server.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Runs the contracts and the faults on one Redis, through a library other than Lettuce. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class BlockingLibraryContract {
    static final Duration RECOVERY = Duration.ofSeconds(20);
    static final List<CacheKey> KEYS = List.of(new CacheKey("shops", "1"));

    @AutoClose
    final RedisServer redis = RedisServer.start();

    /** Returns the application's factory for a port of this machine. */
    abstract RedisConnectionFactory settings(int port);

    final RedisStore store(int port, String namespace) {
        return RedisStore.connect(settings(port), namespace);
    }

    @Test
    final void itJoinsWhenRedisAppearsAndWorksAgainAfterACut() {
        try (FaultProxy link = FaultProxy.to(redis.port())) {
            link.refuse();
            try (RedisStore late = store(link.port(), "late")) {
                assertThat(late.read(KEYS).toCompletableFuture()).isCompletedExceptionally();

                link.resume();
                awaitWorking(late);
                link.cutConnections();
                awaitWorking(late);
            }
        }
    }

    @Test
    final void closingOneStoreLeavesAnotherItsMessages() {
        try (RedisStore staying = store(redis.port(), "two")) {
            RedisStore closed = store(redis.port(), "two");
            String channels = "cacheguard:two:0:acknowledgements:*";
            assertThat(redis.command("PUBSUB", "CHANNELS", channels)).hasLineCount(2);

            closed.close();

            await().untilAsserted(() ->
                    assertThat(redis.command("PUBSUB", "CHANNELS", channels)).hasLineCount(1));
            assertThatThrownBy(() -> Exchange.done(closed.read(KEYS))).hasCauseInstanceOf(BackendException.class);
            Exchange.check(staying);
        }
    }

    static void awaitWorking(CacheStore store) {
        await().atMost(RECOVERY).ignoreExceptions().untilAsserted(() -> Exchange.check(store));
    }

    @Nested
    class Store extends CacheStoreContract {
        @Override
        protected CacheStore open(String namespace) {
            return store(redis.port(), namespace);
        }

        @Test
        void anEntryFromASnapshotIsNotBelieved() {
            try (RedisServer own = RedisServer.start();
                    CacheStore store = store(own.port(), namespace)) {
                fill(store, KEY, ticket(store, KEY), "v");
                own.save();

                own.restart();

                Optional<String> after =
                        await().atMost(RECOVERY).ignoreExceptions().until(() -> read(store, KEY), Objects::nonNull);
                assertThat(after).isEmpty();
                assertThat(own.command("DBSIZE")).isEqualTo("1");
            }
        }
    }

    @Nested
    class TheRoster extends RosterContract {
        @Override
        protected CacheStore open(String namespace) {
            return store(redis.port(), namespace);
        }

        @Test
        void anotherRosterIsReportedAsADisconnection() {
            Node a = node();
            a.renew(Position.NONE);
            assertThat(a.disconnections).hasValue(0);

            redis.command("DEL", "cacheguard:" + namespace + ":roster");
            a.renew(Position.NONE);

            assertThat(a.disconnections).hasValue(1);
        }
    }

    @Nested
    class SetNx extends LockProviderContract {
        @Override
        protected LockProvider open(String namespace) {
            return new LocksWithStore(store(redis.port(), namespace), Duration.ofMillis(1500));
        }

        @Override
        protected long footprint(String namespace) {
            return redis.command("KEYS", "*" + namespace + "*").lines().count();
        }
    }

    @Nested
    class Shared extends SharedStoreContract {
        @Override
        protected CacheStore open(String namespace) {
            return store(redis.port(), namespace);
        }
    }
}
