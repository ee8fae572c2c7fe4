package io.cacheguard.system.outage;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.domain.Loader;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.system.Call;
import io.cacheguard.system.Patience;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Many callers on two nodes, while something slow goes on: the scan for a key filter, or a load. */
final class CrowdTest extends NodesOnRedis {

    private static final int IMPORT_SIZE = 1000;
    private static final Duration SCAN_TIME = Duration.ofMillis(300);
    private static final Duration PAUSE = Duration.ofMillis(5);

    @Test
    void noExistingKeyIsRefusedWhileFiltersAreRebuiltForGrowthAndAfterImports() {
        table.insert(1, 50);
        List<Long> existing = new CopyOnWriteArrayList<>(ids(1, 50));
        List<Node> nodes = Stream.generate(() ->
                        node(loader("any", Duration.ZERO), cache -> cache.keyFilter(table.ids(SCAN_TIME), 64, 0.01)))
                .limit(2)
                .toList();
        AtomicLong lastCreated = new AtomicLong(50);
        AtomicLong absent = new AtomicLong();

        try (Traffic traffic = new Traffic(6, PAUSE, client -> {
            Node node = nodes.get(client % 2);
            if (client < 2) {
                long id = lastCreated.incrementAndGet();
                table.insert(id, id);
                node.items().invalidate(id);
                existing.add(id);
                nodes.get(1 - client).read(id);
            } else {
                // Absent keys use up the checks that would make good a wrong refusal.
                assertThat(node.items().get(absent.decrementAndGet())).isEmpty();
                node.read(existing.get((int) anyId(existing.size()) - 1));
            }
        })) {
            for (Node node : nodes) {
                Patience.soon().alias("growth").until(() -> node.count(CacheEvent.FilterBuilt.class) >= 2);
            }
            for (int round = 1; round <= 2; round++) {
                long first = round * 1_000_000L;
                table.insert(first, first + IMPORT_SIZE - 1);
                nodes.get(round % 2).items().clear();
                existing.addAll(ids(first, first + IMPORT_SIZE - 1));
                for (Node node : nodes) {
                    Patience.soon().until(() -> node.source(absent.decrementAndGet()) == Source.FILTER);
                    List<Long> all = List.copyOf(existing);
                    assertThat(node.items().getAll(all)).hasSameSizeAs(all);
                }
                traffic.runFor(100);
            }
        }
    }

    @Test
    void tenThousandAsynchronousReadsWaitForAnotherNodesLoadWithoutHoldingItsOneThread() {
        table.insert(1, 2);
        Loader<Long, Long> loader = loader("any", Duration.ZERO);
        ExecutorService oneThread = Executors.newSingleThreadExecutor();
        closedAfterTest(oneThread::shutdownNow);
        Node loading = node(loader, cache -> cache);
        Node waiting = node(loader, builder -> builder.executor(oneThread), cache -> cache);
        CompletableFuture<Void> begun = new CompletableFuture<>();
        CompletableFuture<Void> resumed = new CompletableFuture<>();
        Call<Optional<Long>> slow = Call.start(() -> loading.items().get(1L, id -> {
            begun.complete(null);
            Patience.resultOf(resumed);
            return loader.load(id);
        }));
        Patience.resultOf(begun);

        List<CompletableFuture<Optional<Long>>> waiters = Stream.generate(
                        () -> waiting.items().getAsync(1L))
                .limit(10_000)
                .toList();
        Patience.soon().until(() -> waiting.count(CacheEvent.LockContended.class) > 0);

        assertThat(Patience.resultOf(waiting.items().getAsync(2L)))
                .as("a load on that thread")
                .contains(0L);
        assertThat(waiters).noneMatch(CompletableFuture::isDone);
        resumed.complete(null);
        assertThat(waiters).map(Patience::resultOf).containsOnly(slow.result());
        assertThat(table.visits()).map(ItemTable.Visit::ids).containsExactly(List.of(2L), List.of(1L));
    }

    private static List<Long> ids(long first, long last) {
        return LongStream.rangeClosed(first, last).boxed().toList();
    }
}
