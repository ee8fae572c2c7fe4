package io.cacheguard.adapters.redis;

import static io.cacheguard.domain.store.SharedStore.Filled.FULL;
import static io.cacheguard.domain.store.SharedStore.Filled.REFUSED;
import static io.cacheguard.domain.store.SharedStore.Filled.STORED;
import static io.cacheguard.domain.store.SharedStore.MEMORY;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.SharedStore;
import io.cacheguard.domain.store.SharedStore.Pause;
import io.cacheguard.domain.store.SharedStore.PutIfAbsent;
import io.cacheguard.domain.store.SharedStore.Spare;
import io.cacheguard.testkit.contract.SharedStoreContract;
import io.cacheguard.testkit.server.FaultProxy;
import io.cacheguard.testkit.server.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;

class SharedRedisStoreTest extends SharedStoreContract {

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @Override
    protected CacheStore open(String namespace) {
        return connect(redis.port());
    }

    private static RedisStore connect(int port) {
        return RedisStore.connect("redis://127.0.0.1:" + port, "app");
    }

    private static SharedStore shared(CacheStore store) {
        return store.shared().orElseThrow();
    }

    @Test
    void aPauseAndAClearAreGivenUp() {
        checkThatAPauseAndAClearAreGivenUp();
    }

    @Test
    void anotherProgramReadsWritesAndDeletesTheValue() {
        load(a, key).fill("ours");
        assertThat(redis.command("GET", key.text())).isEqualTo("ours");

        redis.command("SET", key.text(), "theirs");
        redis.command("SET", key("2").text(), "theirs");
        assertThat(read(a, key)).contains("theirs");
        assertThat(value(a, key("2")).orElseThrow().note()).isNull();
        assertThat(read(a, key("2"))).contains("theirs");

        redis.command("DEL", key.text());
        assertThat(read(a, key)).isEmpty();
    }

    @Test
    void aLoadIsRefusedIfAnotherProgramSetsOrDeletesTheValueMeanwhile() {
        write(a, ME, put(key("replaced"), "old"));
        write(a, ME, put(key("deleted"), "old"));
        List<Load> loads = Stream.of("set", "replaced", "deleted")
                .map(name -> load(a, key(name)))
                .toList();

        redis.command("MSET", key("set").text(), "theirs", key("replaced").text(), "theirs");
        redis.command("DEL", key("deleted").text());

        assertThat(loads).extracting(load -> load.fill("ours")).containsOnly(REFUSED);
        assertThat(loads).extracting(load -> read(b, load.key()).orElse("")).containsExactly("theirs", "theirs", "");
    }

    @Test
    void aKeyOfAnotherRedisTypeIsAMissAndIsReplaced() {
        redis.command("HSET", key.text(), "a", "b");

        assertThat(read(a, key)).isEmpty();
        assertThat(load(a, key).fill("v")).isEqualTo(STORED);
    }

    @Test
    void whatIsKeptBesideAKeyExpiresAndAnIdleTtlKeepsTheNoteToo() {
        load(a, key).fill("v", NONE, Duration.ofSeconds(10), ZERO);
        evict(a, ME, key("evicted"));
        load(a, key("abandoned"));
        a.read(key, MEMORY, ZERO).toCompletableFuture().join();

        assertThat(redis.command("KEYS", "*" + prefix + "*").lines())
                .hasSize(4)
                .allSatisfy(name ->
                        assertThat(Long.parseLong(redis.command("PTTL", name))).isBetween(30_000L, MEMORY.toMillis()));
    }

    @Test
    void aClearOfEverythingSparesOnlyWhatTheGuardKeepsBesideTheEntries() {
        try (RedisServer own = RedisServer.start();
                RedisStore store = connect(own.port())) {
            SharedStore node = shared(store);
            List<SharedKey> keys = Stream.of("", "{", "{}", "cacheguard::1", "cacheguard:{a}")
                    .map(SharedKey::new)
                    .toList();
            keys.forEach(each -> write(node, ME, put(each, "v")));
            write(node, ME, new Pause(key, true));

            clear(node, OTHER, new SharedKey("*"), 0, false);

            assertThat(keys).allMatch(each -> read(node, each).isEmpty());
            assertThat(own.command("EXISTS", "cacheguard::clears")).isEqualTo("1");
            assertThat(load(node, key).fill("v")).isEqualTo(REFUSED);
        }
    }

    @Test
    void aFullRedisStoresNothingButStillReadsAndRemoves() {
        try (RedisServer full = RedisServer.start();
                RedisStore store = connect(full.port())) {
            SharedStore node = shared(store);
            Stream.of("evicted", "put", "cleared").forEach(name -> write(node, ME, put(key(name), "v")));
            Load load = load(node, key);
            Load overtaken = load(node, key("evicted"));
            OptionalLong before = instant();

            full.limitMemory(1, "noeviction");

            node.probe().toCompletableFuture().join();
            assertThat(node.read(key("put"), LONG, LONG)
                            .toCompletableFuture()
                            .join()
                            .orElseThrow()
                            .copyFor())
                    .isZero();
            assertThat(claim(node, key("absent"), LONG).ticket()).isNull();
            assertThat(load.fill("v")).isEqualTo(FULL);
            assertThatThrownBy(() -> write(node, ME, new PutIfAbsent(key, bytes("v"), NOTE, LONG)))
                    .hasCauseInstanceOf(BackendException.class);
            evict(node, OTHER, key("evicted"));
            write(node, ME, put(key("put"), "w"));
            write(node, ME, new Pause(key("paused"), true));
            clear(node, OTHER, key("clear*"), 10, false);
            assertThat(full.command("KEYS", prefix + "*")).isEmpty();

            full.limitMemory(0, "noeviction");
            assertThat(overtaken.fill("v")).isEqualTo(REFUSED);
            assertThat(load(node, key("paused")).fill("v")).isEqualTo(REFUSED);
            assertThat(Stream.of("evicted", "cleared"))
                    .allMatch(name -> load(node, key(name)).fill("v", before, LONG, ZERO) == REFUSED);
        }
    }

    @Test
    void aRestartMakesValuesDoubtfulAndTicketsWorthless() {
        try (RedisServer own = RedisServer.start();
                RedisStore lettuce = connect(own.port());
                RedisStore jedis = RedisStore.connect(
                        new JedisConnectionFactory(new RedisStandaloneConfiguration("127.0.0.1", own.port())), "app")) {
            load(shared(lettuce), key).fill("v");
            Load load = load(shared(jedis), key("2"));
            assertThat(List.of(lettuce, jedis))
                    .allSatisfy(store -> assertThat(read(shared(store), key)).contains("v"));
            own.save();

            own.restart();

            for (RedisStore store : List.of(lettuce, jedis)) {
                Optional<String> first =
                        await().ignoreExceptions().until(() -> read(shared(store), key), Objects::nonNull);
                assertThat(first).contains("v?");
                assertThat(read(shared(store), key)).contains("v?");
            }
            assertThat(load.fill("v")).isEqualTo(REFUSED);
            load(shared(jedis), key).fill("w");
            assertThat(read(shared(lettuce), key)).contains("w");
        }
    }

    @Test
    void aPutThatWasTimedByTheClockOfAnEarlierServerIsDoubtful() {
        try (RedisServer own = RedisServer.start();
                RedisStore jedis = RedisStore.connect(
                        new JedisConnectionFactory(new RedisStandaloneConfiguration("127.0.0.1", own.port())), "app")) {
            SharedStore node = shared(jedis);
            OptionalLong begun = instant();
            write(node, ME, put(key, "v", begun, begun));
            assertThat(read(node, key)).contains("v");

            own.restart();
            await().ignoreExceptions().until(() -> write(node, ME, put(key, "w", begun, begun)), Objects::nonNull);

            assertThat(read(node, key)).contains("w?");
        }
    }

    @Test
    void aWriteWaitsForAHolderThatDoesNotAnswerUntilItsCopyHasRunOut() {
        Duration copyFor = Duration.ofSeconds(1);
        try (FaultProxy link = FaultProxy.to(redis.port());
                RedisStore holder = connect(link.port())) {
            load(a, key).fill("v");
            long readAt = System.nanoTime();
            shared(holder).read(key, ZERO, copyFor).toCompletableFuture().join();
            link.stall();

            CompletableFuture<?> dropped = evict(a, ME, key).copiesDropped().toCompletableFuture();

            assertThat(dropped).succeedsWithin(Duration.ofSeconds(20));
            assertThat(Duration.ofNanos(System.nanoTime() - readAt)).isGreaterThanOrEqualTo(copyFor);
            link.resume();
        }
    }

    @Test
    void aProbeFailsForAUserWhoLacksAnyCommandThatTheOperationsNeed() {
        for (String command : List.of(
                "setrange", "zadd", "zrevrangebyscore", "zscore", "exists", "pttl", "pexpire", "del", "publish")) {
            redis.command("ACL", "SETUSER", "limited", "reset", "on", ">secret", "~*", "&*", "+@all", "-" + command);
            try (RedisStore store = RedisStore.connect("redis://limited:secret@" + redis.address(), "app")) {
                assertThat(shared(store).probe())
                        .as(command)
                        .failsWithin(Duration.ofSeconds(20))
                        .withThrowableThat()
                        .withCauseInstanceOf(BackendException.class);
            }
        }
    }

    @Test
    void everyOperationFailsItsStageWhenTheStoreIsClosed() {
        RedisStore store = connect(redis.port());
        SharedStore node = shared(store);
        Load load = load(node, key);
        store.close();
        OptionalLong now = OptionalLong.of(System.nanoTime());

        assertThat(List.of(
                        node.probe(),
                        node.read(key, ZERO, ZERO),
                        node.claim(new SharedStore.Claim(key, false, ZERO, ZERO)),
                        node.renew(key, load.ticket(), ZERO),
                        node.fill(new SharedStore.Fill(key, load.ticket(), 0, now, NOTE, NOTE, ZERO, ZERO)),
                        node.release(key, load.ticket()),
                        node.write(List.of(put(key, "v", now, now)), ME),
                        node.fence(key, ME, true),
                        node.sweep(key, 0, ME, Spare.NOTHING)))
                .allSatisfy(stage -> assertThat(stage)
                        .failsWithin(Duration.ofSeconds(20))
                        .withThrowableThat()
                        .withCauseInstanceOf(BackendException.class));
    }
}
