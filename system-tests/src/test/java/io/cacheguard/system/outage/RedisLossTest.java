package io.cacheguard.system.outage;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.application.OriginLimit;
import io.cacheguard.domain.OverloadedException;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.system.Patience;
import io.cacheguard.system.outage.ItemTable.Visit;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What two nodes do when Redis loses its data, gets old data back, or has no room for more. */
final class RedisLossTest extends NodesOnRedis {

    private static final int BUSY_ITEMS = 20;

    /** Left alone by the traffic, so that nothing repairs its entry by chance. */
    private static final long QUIET_ITEM = BUSY_ITEMS + 1;

    private static final Duration PAUSE = Duration.ofMillis(10);

    @Test
    void afterFlushAllUnderLoadEachNodeRunsAsManyQueriesAtOnceAsItsLimitAndNoMore() throws SQLException {
        int items = 1000;
        table.insert(1, items);
        table.openAllConnections();
        List<Node> nodes = twoNodes(Duration.ofMillis(250));
        List<Long> ids = LongStream.rangeClosed(1, items).boxed().toList();
        nodes.forEach(node -> node.items().getAll(ids));

        try (Traffic readers = new Traffic(200, PAUSE, client -> readUnlessShed(nodes.get(client % 2), anyId(items)))) {
            readers.runFor(2000);
            table.forgetVisits();
            redis.command("FLUSHALL");
            Patience.soon()
                    .pollInterval(Duration.ofMillis(250))
                    .until(() -> table.visits().size() >= items / 2);
        }

        Map<String, List<Visit>> byNode = table.visits().stream().collect(groupingBy(Visit::caller));
        List<Long> peaks = byNode.values().stream().map(ItemTable::mostAtOnce).toList();
        System.out.printf(
                "FLUSHALL under 200 clients: at most %s queries at once, by node; %d loads shed%n",
                peaks,
                nodes.stream()
                        .mapToInt(node -> node.count(CacheEvent.Shed.class))
                        .sum());
        assertThat(peaks).hasSize(2).containsOnly((long) OriginLimit.DEFAULT_CONCURRENT_LOADS);
    }

    @Test
    void aRestartFromAnOlderSnapshotBringsNoOldValueBackAndFailsNoRead() {
        List<Node> nodes = twoNodesWithEveryItemCached();
        redis.command("SAVE");
        long version = write(nodes.get(0), QUIET_ITEM);

        try (Traffic traffic = readsAndWrites(nodes)) {
            traffic.runFor(500);
            redis.restart();
            assertThat(redis.command("KEYS", ENTRIES)).contains(QUIET_ITEM + "}");
            nodes.forEach(node -> node.awaitCopy(1));
            traffic.runFor(500);
        }

        assertThat(nodes).map(node -> node.read(QUIET_ITEM)).containsOnly(version);
    }

    @ParameterizedTest(name = "under {0}")
    @ValueSource(strings = {"noeviction", "allkeys-lru", "volatile-lru"})
    void aRedisThatIsOutOfMemoryYieldsNoOldValueAndFailsNoRead(String policy) {
        List<Node> nodes = twoNodesWithEveryItemCached();
        long version;

        try (Traffic traffic = readsAndWrites(nodes)) {
            redis.command("CONFIG", "SET", "maxmemory-policy", policy);
            redis.command("CONFIG", "SET", "maxmemory", "1");
            try {
                assertThat(redis.command("SET", "anything", "more")).contains("OOM");
                version = write(nodes.get(0), QUIET_ITEM);
                assertThat(nodes.get(1).read(QUIET_ITEM)).isEqualTo(version);
                traffic.runFor(Duration.ofSeconds(2));
            } finally {
                redis.command("CONFIG", "SET", "maxmemory", "0");
            }
            nodes.forEach(node -> node.awaitCopy(QUIET_ITEM));
            traffic.runFor(300);
        }

        assertThat(nodes).map(node -> node.read(QUIET_ITEM)).containsOnly(version);
    }

    /** Starts a writer and four readers on each node. A read fails if it is older than a write that had returned. */
    private Traffic readsAndWrites(List<Node> nodes) {
        AtomicLongArray written = new AtomicLongArray(BUSY_ITEMS + 1);
        return new Traffic(10, PAUSE, client -> {
            Node node = nodes.get(client % 2);
            int id = (int) anyId(BUSY_ITEMS);
            if (client < 2) {
                written.accumulateAndGet(id, write(node, id), Math::max);
            } else {
                long atLeast = written.get(id);
                assertThat(node.read(id)).as("the version of item %d", id).isGreaterThanOrEqualTo(atLeast);
            }
        });
    }

    private long write(Node node, long id) {
        long version = table.update(id);
        node.items().invalidate(id);
        return version;
    }

    private List<Node> twoNodesWithEveryItemCached() {
        table.insert(1, QUIET_ITEM);
        List<Node> nodes = twoNodes(Duration.ZERO);
        List<Long> ids = LongStream.rangeClosed(1, QUIET_ITEM).boxed().toList();
        for (Node node : nodes) {
            node.items().getAll(ids);
            node.awaitCopy(QUIET_ITEM);
        }
        return nodes;
    }

    private List<Node> twoNodes(Duration queryTime) {
        return Stream.of("a", "b")
                .map(name -> node(loader(name, queryTime), cache -> cache))
                .toList();
    }

    private static void readUnlessShed(Node node, long id) {
        try {
            node.read(id);
        } catch (OverloadedException shed) {
            // Refusing is how the limit holds.
        }
    }
}
