package io.cacheguard.system.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.adapters.redis.RedisStore;
import io.cacheguard.application.CacheDefinition;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.Answer;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Source;
import io.cacheguard.system.Patience;
import io.cacheguard.testkit.server.RedisShard;
import io.cacheguard.testkit.server.RedisTopology;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Two nodes that cache the versions of some items on a Redis that fails over. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class FailoverContract {
    private final Map<Long, Long> versions = new ConcurrentHashMap<>();
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    String namespace;
    CacheGuard<Long, Long> writer;

    /** Keeps no copies, so that it shows what Redis holds. */
    CacheGuard<Long, Long> reader;

    abstract RedisTopology redis();

    abstract LettuceConnectionFactory settings();

    @BeforeEach
    final void startNodes() {
        namespace = UUID.randomUUID().toString();
        writer = node(items -> items);
        reader = node(items -> items.nearBytes(0));
    }

    @AfterEach
    final void closeNodesAndHeal() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
        redis().heal();
    }

    @Test
    final void aLaggingReplicaThatTakesOverTheRosterBringsNoOldValueBack() {
        RedisShard shard = rosterShard();
        long item = cachedItemOn(shard);
        shard.lagReplica();
        write(item);

        shard.failOver();

        assertOldEntryIsBackButNotServed(shard, item);
    }

    final RedisShard rosterShard() {
        return redis().shardOf(rosterKey());
    }

    final String rosterKey() {
        return "cacheguard:" + namespace + ":roster";
    }

    final String entryKey(long item) {
        return "cacheguard:" + namespace + ":{items:" + item + "}";
    }

    final long itemOn(RedisShard shard) {
        return LongStream.iterate(1, item -> item + 1)
                .filter(item -> redis().shardOf(entryKey(item)).equals(shard))
                .findFirst()
                .orElseThrow();
    }

    final long cachedItemOn(RedisShard shard) {
        long item = itemOn(shard);
        awaitEntry(item);
        Patience.soon().until(() -> writer.answer(item).source() == Source.NEAR);
        return item;
    }

    final void write(long item) {
        versions.merge(item, 1L, Long::sum);
        writer.invalidate(item);
    }

    final void assertOldEntryIsBackButNotServed(RedisShard shard, long item) {
        Patience.soon().until(() -> shard.master().command("EXISTS", entryKey(item)), "1"::equals);
        awaitEntry(item);
    }

    /** Reads the item until it comes from Redis. No read on the way may be old. */
    final void awaitEntry(long item) {
        Patience.soon().until(() -> {
            currentFrom(writer, item);
            return currentFrom(reader, item) == Source.STORE;
        });
    }

    /** Checks that the node reads the item's last version, and tells from where. */
    final Source currentFrom(CacheGuard<Long, Long> node, long item) {
        Answer<Long> answer = node.answer(item);
        assertThat(answer.value()).as("item %d from %s", item, answer.source()).contains(version(item));
        return answer.source();
    }

    final RedisStore store() {
        return closedAfterTest(RedisStore.connect(settings(), namespace));
    }

    final CacheGuard<Long, Long> node(UnaryOperator<CacheDefinition<Long, Long>> settings) {
        RedisStore store = store();
        CacheGuards guards = closedAfterTest(
                CacheGuards.builder(store, closedAfterTest(store.setNxLocks())).build());
        return settings.apply(guards.define("items", Long.class, Long.class)).build(item -> Optional.of(version(item)));
    }

    private long version(long item) {
        return versions.getOrDefault(item, 0L);
    }

    private <T extends AutoCloseable> T closedAfterTest(T resource) {
        opened.push(resource);
        return resource;
    }
}
