package io.cacheguard.adapters.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.Ticket;
import io.cacheguard.testkit.contract.CacheStoreContract;
import io.cacheguard.testkit.server.FaultProxy;
import io.cacheguard.testkit.server.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RedisStoreTest extends CacheStoreContract {

    @AutoClose
    private static final RedisServer REDIS = RedisServer.start("--requirepass", "secret");

    @Override
    protected CacheStore open(String namespace) {
        return connect(REDIS.port(), 0, namespace);
    }

    private static RedisStore connect(int port, int database, String namespace) {
        return RedisStore.connect("redis://:secret@127.0.0.1:" + port + "/" + database, namespace);
    }

    @Test
    void keysAreReadableAndNothingButTheEntryRemains() {
        CacheStore store = node();
        Ticket ticket = ticket(store, KEY);
        assertThat(keys()).containsExactly("cacheguard:" + namespace + ":{shops:1}:ticket");

        fill(store, KEY, ticket, "v");

        assertThat(keys()).containsExactly("cacheguard:" + namespace + ":{shops:1}");
    }

    @Test
    void databasesShareNeitherEntriesNorSignals() {
        CacheStore first = node();
        CacheStore second = closedAfterTest(connect(REDIS.port(), 3, namespace));
        List<Ticket> heard = new CopyOnWriteArrayList<>();
        second.onSignal(heard::add);

        fill(first, KEY, ticket(first, KEY), "v");

        assertThat(read(second, KEY)).isEmpty();
        Ticket own = awaitedTicket(second, KEY);
        fill(second, KEY, own, "w");
        await().untilAsserted(() -> assertThat(heard).containsExactly(own));
    }

    @Test
    void forgottenScriptsAreSentAgain() {
        CacheStore store = node();
        fill(store, KEY, ticket(store, KEY), "v");

        REDIS.command("SCRIPT", "FLUSH");

        assertThat(fill(store, KEY, ticket(store, KEY), "w")).isTrue();
    }

    @Test
    void aKeyOfAnotherRedisTypeIsAMissAndIsReplaced() {
        CacheStore store = node();
        REDIS.command("HSET", "cacheguard:" + namespace + ":{shops:1}", "a", "b");
        REDIS.command("HSET", "cacheguard:" + namespace + ":{shops:1}:ticket", "a", "b");

        assertThat(read(store, KEY)).isEmpty();
        assertThat(fill(store, KEY, ticket(store, KEY), "v")).isTrue();
    }

    @Test
    void aWrongPasswordIsNamed() {
        CacheStore store = closedAfterTest(RedisStore.connect("redis://:wrong@127.0.0.1:" + REDIS.port(), namespace));

        assertThatThrownBy(() -> read(store, KEY))
                .hasCauseInstanceOf(BackendException.class)
                .hasMessageContaining("WRONGPASS");
    }

    @Test
    void itJoinsWhenRedisAppearsAndHearsSignalsAgainAfterACut() {
        try (FaultProxy link = FaultProxy.to(REDIS.port())) {
            link.refuse();
            CacheStore late = closedAfterTest(connect(link.port(), 0, namespace));
            assertThatThrownBy(() -> read(late, KEY)).hasCauseInstanceOf(BackendException.class);

            link.resume();
            awaitSignalsAt(late);
            link.cutConnections();
            awaitSignalsAt(late);
        }
    }

    @Test
    void aSilentConnectionIsReplaced() {
        try (FaultProxy link = FaultProxy.to(REDIS.port())) {
            CacheStore store = closedAfterTest(connect(link.port(), 0, namespace));
            link.stall();

            assertThatThrownBy(() -> read(store, KEY)).hasCauseInstanceOf(BackendException.class);

            // On another lane, since a caller hears of a failure just before its own lane is free again.
            assertThat(store.shared()
                            .orElseThrow()
                            .read(new SharedKey("any"), Duration.ZERO, Duration.ZERO)
                            .toCompletableFuture())
                    .isCompletedExceptionally();
            link.resume();
            awaitSignalsAt(store);
        }
    }

    @Test
    void readsThatArriveDuringARoundTripShareTheNext() {
        try (FaultProxy link = FaultProxy.to(REDIS.port())) {
            CacheStore store = closedAfterTest(connect(link.port(), 0, namespace));
            REDIS.command("CONFIG", "RESETSTAT");
            link.stallReplies();

            List<CompletableFuture<?>> reads = IntStream.range(0, 100)
                    .<CompletableFuture<?>>mapToObj(i ->
                            store.read(List.of(new CacheKey("shops", "k" + i))).toCompletableFuture())
                    .toList();
            link.resume();

            reads.forEach(CompletableFuture::join);
            assertThat(REDIS.command("INFO", "commandstats")).contains("cmdstat_mget:calls=2,");
        }
    }

    private void awaitSignalsAt(CacheStore store) {
        List<Ticket> heard = new CopyOnWriteArrayList<>();
        store.onSignal(heard::add);
        await().ignoreExceptions().until(() -> fill(store, KEY, awaitedTicket(store, KEY), "v") && !heard.isEmpty());
    }

    private List<String> keys() {
        return REDIS.command("KEYS", "*" + namespace + "*").lines().toList();
    }
}
