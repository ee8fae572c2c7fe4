package io.cacheguard.application;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheguard.adapters.local.LocalLocks;
import io.cacheguard.adapters.local.LocalStore;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.LoadFailedException;
import io.cacheguard.domain.OverloadedException;
import io.cacheguard.domain.WaitAbortedException;
import io.cacheguard.testkit.FakeClock;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** On real threads, with loaders that block until they are let go. */
class OriginLimitTest {

    private final FakeClock clock = new FakeClock();

    @AutoClose
    private final CacheGuards guards = CacheGuards.builder(
                    new LocalStore(LocalStore.DEFAULT_MAX_BYTES, clock), new LocalLocks())
            .time(clock, clock)
            .build();

    private final AtomicInteger running = new AtomicInteger();
    private final AtomicInteger mostRunning = new AtomicInteger();
    private final CountDownLatch go = new CountDownLatch(1);

    private Optional<Integer> blocked(int key) throws InterruptedException {
        mostRunning.accumulateAndGet(running.incrementAndGet(), Math::max);
        go.await();
        running.decrementAndGet();
        return Optional.of(key);
    }

    private CacheDefinition<Integer, Integer> define(String name) {
        return guards.define(name, Integer.class, Integer.class);
    }

    @Test
    void byDefaultThirtyTwoLoadsRunAndTheOthersFollowWithoutHoldingThreads() {
        CacheGuard<Integer, Integer> cache = define("rows").build(this::blocked);

        List<CompletableFuture<Optional<Integer>>> reads =
                IntStream.range(0, 2000).mapToObj(cache::getAsync).toList();
        await().until(() -> running.get() == 32);
        assertThat(define("other").build(Optional::of).getAsync(7)).succeedsWithin(Duration.ofSeconds(20));
        go.countDown();

        assertThat(reads)
                .map(read -> read.join().orElseThrow())
                .isEqualTo(IntStream.range(0, 2000).boxed().toList());
        assertThat(mostRunning).hasValue(32);
    }

    @Test
    void cachesShareALimitAndWhatWaitsTooLongIsShedWithItsWaiters() {
        OriginLimit limit = OriginLimit.builder().concurrentLoads(1).build();
        CompletableFuture<Optional<Integer>> first =
                define("first").originLimit(limit).build(this::blocked).getAsync(1);
        await().until(() -> running.get() == 1);
        CacheGuard<Integer, Integer> second =
                define("second").originLimit(limit).build(this::blocked);

        List<CompletableFuture<Optional<Integer>>> reads = List.of(second.getAsync(1), second.getAsync(1));
        await().until(() -> {
            clock.advance(Duration.ofMillis(500));
            return reads.stream().allMatch(Future::isDone);
        });

        assertThat(reads)
                .allSatisfy(read -> assertThatThrownBy(read::join).hasCauseInstanceOf(OverloadedException.class));
        assertThat(clock.nanos()).isGreaterThanOrEqualTo(OriginLimit.DEFAULT_MAX_WAIT.toNanos());
        go.countDown();
        assertThat(first.join()).contains(1);
        assertThat(second.get(1)).contains(1);
    }

    @Test
    void anInterruptedWaiterTakesNoPlaceWithIt() throws InterruptedException {
        CacheGuard<Integer, Integer> cache = define("rows")
                .originLimit(OriginLimit.builder().concurrentLoads(1).build())
                .build(this::blocked);
        CompletableFuture<Optional<Integer>> first = cache.getAsync(1);
        await().until(() -> running.get() == 1);

        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> cache.get(2)).isInstanceOf(WaitAbortedException.class);
        assertThat(Thread.interrupted()).isTrue();

        go.countDown();
        assertThat(first.join()).contains(1);
        assertThat(cache.get(2)).contains(2);
    }

    @Test
    void aLoaderReadsOtherKeysWithAnyLimitEvenThoseWhoseLoadsAreWaitingForItsPlace() {
        CacheGuard<Integer, Integer> cache = define("rows")
                .originLimit(OriginLimit.builder().concurrentLoads(1).build())
                .build(Optional::of);
        List<CompletableFuture<Optional<Integer>>> queued = new ArrayList<>();

        Optional<Integer> sum = cache.get(0, key -> {
            CompletableFuture.runAsync(
                            () -> IntStream.rangeClosed(1, 50).forEach(other -> queued.add(cache.getAsync(other))))
                    .join();
            assertThat(cache.getAsync(101).join()).contains(101);
            return Optional.of(IntStream.rangeClosed(1, 100)
                    .map(other -> cache.get(other).orElseThrow())
                    .sum());
        });

        assertThat(sum).contains(5050);
        assertThat(queued).allMatch(read -> read.join().isPresent());
    }

    @Test
    void aBatchOfSingleLoadsKeepsNobodyWaitingForItsLaterKeys() {
        AtomicInteger loadsOfTwo = new AtomicInteger();
        CacheGuard<Integer, Integer> cache =
                define("rows").build(key -> key == 1 ? blocked(key) : Optional.of(loadsOfTwo.incrementAndGet()));
        CompletableFuture<Map<Integer, Integer>> batch =
                CompletableFuture.supplyAsync(() -> cache.getAll(List.of(1, 2)));
        await().until(() -> running.get() == 1);

        assertThat(cache.get(2)).contains(1);

        go.countDown();
        assertThat(batch.join()).containsExactly(Map.entry(1, 1), Map.entry(2, 1));
    }

    @Test
    void anAsynchronousReadFailsItsFutureWithTheLoadersCauseAndOnClose() {
        IOException cause = new IOException("origin down");
        CacheGuard<Integer, Integer> cache = define("rows").build(key -> {
            throw cause;
        });

        assertThatThrownBy(cache.getAsync(1)::join)
                .cause()
                .isInstanceOf(LoadFailedException.class)
                .cause()
                .isSameAs(cause);
        guards.close();
        assertThatThrownBy(cache.getAsync(1)::join).hasCauseInstanceOf(WaitAbortedException.class);
    }

    @Test
    void closingFailsEveryReadThatWaitsForAPlace() {
        CacheGuard<Integer, Integer> cache = define("rows")
                .originLimit(OriginLimit.builder().concurrentLoads(1).build())
                .build(this::blocked);
        List<CompletableFuture<Optional<Integer>>> reads =
                IntStream.range(0, 5000).mapToObj(cache::getAsync).toList();
        assertThat(define("other").build(Optional::of).getAsync(7)).succeedsWithin(Duration.ofSeconds(20));
        await().until(() -> running.get() == 1);

        guards.close();
        go.countDown();

        await().until(() -> reads.stream().allMatch(Future::isDone));
        assertThat(reads).filteredOn(read -> !read.isCompletedExceptionally()).hasSize(1);
    }

    @Test
    void aContextThatCannotBeEnteredFailsItsRead() {
        RuntimeException gone = new IllegalStateException("no such tenant");
        try (CacheGuards failing = CacheGuards.builder(new LocalStore(), new LocalLocks())
                .context(task -> () -> {
                    throw gone;
                })
                .build()) {
            CacheGuard<Integer, Integer> cache =
                    failing.define("rows", Integer.class, Integer.class).build(Optional::of);

            assertThatThrownBy(cache.getAsync(1)::join).cause().isSameAs(gone);
            assertThat(cache.get(1)).contains(1);
        }
    }

    @Test
    void aBadSettingIsNamed() {
        assertThatThrownBy(() -> OriginLimit.builder().concurrentLoads(0))
                .hasMessage("concurrentLoads must be at least 1, but is 0");
        assertThatThrownBy(() -> OriginLimit.builder().breaker(50, Duration.ofSeconds(1)))
                .hasMessageContaining("failureShare");
    }
}
