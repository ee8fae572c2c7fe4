package io.cacheguard.adapters.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.roster.Announced;
import io.cacheguard.domain.roster.Announcement;
import io.cacheguard.domain.roster.Invalidator;
import io.cacheguard.domain.roster.Notice;
import io.cacheguard.domain.roster.Position;
import io.cacheguard.domain.roster.Renewal;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.store.Claim;
import io.cacheguard.testkit.contract.RosterContract;
import io.cacheguard.testkit.server.FaultProxy;
import io.cacheguard.testkit.server.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RedisRosterTest extends RosterContract {

    @AutoClose
    private static final RedisServer REDIS = RedisServer.start();

    @Override
    protected CacheStore open(String namespace) {
        return RedisStore.connect("redis://127.0.0.1:" + REDIS.port(), namespace);
    }

    @Test
    void aFlushBeginsANewRosterInWhichEveryKeyIsMarked() {
        Node a = node();
        Renewal before = a.renew(Position.NONE);

        REDIS.command("FLUSHALL");

        assertThat(a.mark(1)).isGreaterThan(before.time());
        Announced announced = a.announce(NOTICE);
        assertThat(announced.announcement().epoch()).isGreaterThan(before.time());
        assertThat(announced.members()).isEmpty();
        assertThat(announced.rosterAge().orElseThrow()).isLessThan(Duration.ofSeconds(10));
    }

    @Test
    void writesThatShareOneCommandAreEachMarkedRevokedAndAnnounced() {
        try (CacheStore store = open(namespace)) {
            Node writer = node();
            List<CacheKey> keys = List.of(new CacheKey("shops", "1"), new CacheKey("shops", "2"));
            store.claim(keys.stream().map(key -> new Claim(key, LEASE, false)).toList())
                    .toCompletableFuture()
                    .join();
            assertThat(REDIS.command("KEYS", "*" + namespace + "*ticket")).contains("{shops:1}", "{shops:2}");
            Invalidator invalidator = writer.roster.invalidator().orElseThrow();

            List<CompletableFuture<Invalidator.Result>> writes = LongStream.range(0, 20)
                    .mapToObj(i -> invalidator
                            .invalidate(keys, new Notice("shops", List.of(7L, 100 + i)))
                            .toCompletableFuture())
                    .toList();

            long hot = 0;
            for (int i = 0; i < writes.size(); i++) {
                Invalidator.Result result = writes.get(i).join();
                assertThat(result.announced().announcement().notice().keys()).containsExactly(7L, 100L + i);
                assertThat(result.markings().get(0).after()).isGreaterThan(hot);
                assertThat(result.markings().get(1).after()).isEqualTo(writer.mark(100 + i));
                hot = result.markings().get(0).after();
            }
            assertThat(REDIS.command("KEYS", "*" + namespace + "*ticket")).isBlank();
        }
    }

    @Test
    void aRosterFromASnapshotIsNotBelieved() {
        try (RedisServer redis = RedisServer.start()) {
            Node a = nodeOf(RedisStore.connect("redis://127.0.0.1:" + redis.port(), namespace));
            Position before = a.renew(Position.NONE).head();
            redis.command("SAVE");

            redis.restart();

            Renewal after = await().ignoreExceptions().until(() -> a.renew(before), Objects::nonNull);
            assertThat(a.disconnections).hasPositiveValue();
            assertThat(after.head().roster()).isGreaterThan(before.roster());
        }
    }

    @Test
    void aBrokenConnectionIsReportedButKeepsTheRoster() {
        try (FaultProxy link = FaultProxy.to(REDIS.port())) {
            Node a = nodeOf(RedisStore.connect("redis://127.0.0.1:" + link.port(), namespace));
            Position before = a.renew(Position.NONE).head();

            link.cutConnections();

            assertThat(await().ignoreExceptions()
                            .until(() -> a.renew(before), Objects::nonNull)
                            .head())
                    .isEqualTo(before);
            assertThat(a.disconnections).hasPositiveValue();
        }
    }

    @Test
    void itWorksWhenRedisIsOutOfMemory() {
        try (RedisServer full = RedisServer.start("--maxmemory", "1")) {
            assertThat(full.command("SET", "k", "v")).contains("OOM");
            Node a = nodeOf(RedisStore.connect("redis://127.0.0.1:" + full.port(), namespace));

            a.renew(Position.NONE);

            assertThat(a.announce(NOTICE).members()).hasSize(1);
        }
    }

    @Test
    void garbageOnTheChannelIsSkipped() {
        Node a = node();
        REDIS.command("PUBLISH", "cacheguard:" + namespace + ":0:announcements", "1 2 x");

        Announcement real = a.announce(NOTICE).announcement();

        await().untilAsserted(() -> assertThat(a.announcements).containsExactly(real));
    }

    @Test
    void aDemotedMasterIsLeftForWhateverItsAddressLeadsTo() {
        try (RedisServer redis = RedisServer.start()) {
            Node a = nodeOf(RedisStore.connect("redis://127.0.0.1:" + redis.port(), namespace));
            redis.command("REPLICAOF", "127.0.0.1", "" + REDIS.port());

            assertThatThrownBy(() -> a.renew(Position.NONE)).hasMessageContaining("READONLY");

            await().untilAsserted(() -> assertThat(a.disconnections).hasPositiveValue());
        }
    }

    @Test
    void aSilentSubscriptionIsReplacedThoughNoCommandIsSent() {
        try (FaultProxy link = FaultProxy.to(REDIS.port())) {
            Node a = nodeOf(RedisStore.connect("redis://127.0.0.1:" + link.port(), namespace));

            link.stall();

            await().untilAsserted(() -> assertThat(a.disconnections).hasPositiveValue());
        }
    }
}
