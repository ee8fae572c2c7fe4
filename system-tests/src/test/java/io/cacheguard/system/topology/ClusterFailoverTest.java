package io.cacheguard.system.topology;

import static io.cacheguard.system.Patience.resultOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.roster.Announcement;
import io.cacheguard.domain.roster.Position;
import io.cacheguard.domain.roster.Roster;
import io.cacheguard.domain.roster.RosterListener;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.store.Claim;
import io.cacheguard.domain.store.Claimed;
import io.cacheguard.domain.store.Fill;
import io.cacheguard.domain.store.Ticket;
import io.cacheguard.system.Patience;
import io.cacheguard.testkit.server.RedisCluster;
import io.cacheguard.testkit.server.RedisServer;
import io.cacheguard.testkit.server.RedisShard;
import io.cacheguard.testkit.server.RedisTopology;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

final class ClusterFailoverTest extends FailoverContract {
    private static final Duration LONG = Duration.ofMinutes(5);

    @AutoClose
    private final RedisCluster cluster = RedisCluster.start();

    @Override
    RedisTopology redis() {
        return cluster;
    }

    @Override
    LettuceConnectionFactory settings() {
        return new LettuceConnectionFactory(new RedisClusterConfiguration(
                cluster.servers().stream().map(RedisServer::address).toList()));
    }

    @Test
    void aLaggingReplicaThatTakesOverAnotherShardCostsOnlyThatShardsEntries() {
        RedisShard shard = otherShard(0);
        long item = cachedItemOn(shard);
        long bystander = cachedItemOn(otherShard(1));
        shard.lagReplica();
        write(item);

        shard.failOver();

        assertOldEntryIsBackButNotServed(shard, item);
        assertStillCached(bystander);
    }

    @Test
    void aShardThatRestartsFromASnapshotHonoursNeitherItsEntriesNorItsTickets() {
        RedisShard shard = otherShard(0);
        long item = cachedItemOn(shard);
        long bystander = cachedItemOn(otherShard(1));
        CacheStore store = store();
        CacheKey key = new CacheKey("items", "" + item);
        Ticket revoked = claim(store, key).ticket().orElseThrow();
        RedisServer master = shard.master();
        master.save();
        shard.lagReplica();
        write(item);

        master.restart();

        Patience.soon()
                .until(() -> shard.master().command("EXISTS", entryKey(item), entryKey(item) + ":ticket"), "2"::equals);
        List<Fill> late = List.of(new Fill(key, revoked, new byte[] {1}, LONG));
        assertThat(Patience.soon().ignoreExceptions().until(() -> done(store.fill(late)), Objects::nonNull))
                .containsExactly(false);
        Claimed claimed = claim(store, key);
        assertThat(claimed.bytes()).isEmpty();
        assertThat(claimed.ticket().orElseThrow()).isNotEqualTo(revoked);
        assertOldEntryIsBackButNotServed(shard, item);
        assertStillCached(bystander);
    }

    @ParameterizedTest(name = "frozen: {0}")
    @ValueSource(booleans = {false, true})
    void whileAnotherShardIsDownWritesReturnAndTheRestOfTheClusterServes(boolean frozen) {
        RedisShard shard = otherShard(0);
        long item = cachedItemOn(shard);
        long bystander = cachedItemOn(otherShard(1));
        Heard heard = new Heard();
        Roster roster = store().join(heard);
        Position before = head(roster);
        shard.master().save();

        shard.servers().forEach(frozen ? RedisServer::freeze : RedisServer::kill);
        write(item);

        // For longer than the 3 s after which a silent connection is given up.
        Patience.soon().during(Duration.ofSeconds(4)).until(() -> {
            assertThat(head(roster).roster()).isEqualTo(before.roster());
            return currentFrom(reader, item) == Source.ORIGIN;
        });
        assertThat(currentFrom(writer, item)).isEqualTo(Source.ORIGIN);
        assertThat(heard.disconnections).hasValue(0);
        awaitEntry(bystander);

        cluster.heal();
        awaitEntry(item);
    }

    @Test
    void aWriteToASlotOnTheMoveCostsNoOtherEntry() {
        RedisShard from = otherShard(0);
        long item = cachedItemOn(from);
        long bystander = cachedItemOn(rosterShard());
        RedisCluster.Move move = cluster.beginMove(cluster.slotOf(entryKey(item)), otherShard(1));
        assertThat(from.master().command("EXISTS", entryKey(item), entryKey(item) + ":ticket"))
                .matches("(?s)(TRYAGAIN|ASK).*");

        write(item);

        currentFrom(reader, item);
        move.finish();
        awaitEntry(item);
        assertStillCached(bystander);
    }

    @Test
    void aNodeHearsThatTheRosterHasChangedServersThoughNoConnectionBreaks() {
        Heard heard = new Heard();
        Roster roster = store().join(heard);
        head(roster);

        rosterShard().switchOver();
        done(roster.readMarks(List.of(1L)));
        assertThat(heard.disconnections).hasValue(1);

        cluster.moveSlot(cluster.slotOf(rosterKey()), otherShard(0));
        head(roster);
        assertThat(heard.disconnections).hasValue(2);
    }

    @ParameterizedTest(name = "frozen: {0}")
    @ValueSource(booleans = {false, true})
    void messagesArriveAgainAfterTheServerThatCarriedThemIsLost(boolean frozen) {
        Heard heard = new Heard();
        Roster roster = store().join(heard);
        String address = roster.node().substring(0, roster.node().lastIndexOf('.'));
        RedisServer carrier = cluster.servers().stream()
                .filter(server -> server.command("PUBSUB", "CHANNELS").contains(address))
                .findFirst()
                .orElseThrow();

        if (frozen) {
            carrier.freeze();
        } else {
            carrier.kill();
        }

        Patience.soon().ignoreExceptions().until(() -> {
            roster.acknowledge(roster.node(), head(roster));
            return heard.acknowledgements.get() > 0;
        });
    }

    private RedisShard otherShard(int index) {
        RedisShard roster = rosterShard();
        return cluster.shards().stream()
                .filter(shard -> !shard.equals(roster))
                .toList()
                .get(index);
    }

    /** Asks a new node, whose breaker has no history, whether the entry that was there is still good. */
    private void assertStillCached(long item) {
        assertThat(currentFrom(node(items -> items), item)).isEqualTo(Source.STORE);
    }

    private static Position head(Roster roster) {
        return done(roster.renew(Duration.ZERO, Position.NONE)).head();
    }

    private static Claimed claim(CacheStore store, CacheKey key) {
        return done(store.claim(List.of(new Claim(key, LONG, true)))).get(0);
    }

    private static <T> T done(CompletionStage<T> stage) {
        return resultOf(stage.toCompletableFuture());
    }

    private static final class Heard implements RosterListener {
        final AtomicInteger acknowledgements = new AtomicInteger();
        final AtomicInteger disconnections = new AtomicInteger();

        @Override
        public void announced(List<Announcement> announcements) {}

        @Override
        public void acknowledged(String node, Position applied) {
            acknowledgements.incrementAndGet();
        }

        @Override
        public void disconnected() {
            disconnections.incrementAndGet();
        }
    }
}
