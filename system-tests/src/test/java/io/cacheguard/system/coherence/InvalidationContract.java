package io.cacheguard.system.coherence;

import static com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly;
import static io.cacheguard.application.CacheGuards.DEFAULT_LEASE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_REPEATABLE_READ;

import io.cacheguard.domain.Source;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.system.Call;
import io.cacheguard.system.Patience;
import io.cacheguard.system.Pause;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.transaction.support.TransactionTemplate;

/** What holds for invalidation and transactions, whichever transaction manager an application has. */
abstract class InvalidationContract extends TwoApplications {

    InvalidationContract(Application.Access access) {
        super(access);
    }

    @ParameterizedTest(name = "a reader arrives meanwhile: {0}")
    @ValueSource(booleans = {false, true})
    void aLoadThatWasPausedOverAWriteServesOnlyItsOwnCaller(boolean readerArrives) {
        long id = newItem();
        Pause pause = new Pause();
        Call<Optional<String>> paused = Call.start(() -> a.names.get(id, key -> pause.with(a.loader.load(key))));
        pause.awaitReached();

        b.rename(id, "new");
        if (readerArrives) {
            assertThat(a.nameForOthers(id)).isEqualTo("new");
        }
        pause.end();

        assertThat(paused.result()).contains("old");
        Patience.soon().until(() -> !a.events(CacheEvent.FillRefused.class).isEmpty());
        assertBothSettleOn(id, "new");
    }

    @Test
    void whatIsReadBetweenAWriteAndItsCommitIsGoneAfterIt() {
        long id = newItem();

        a.transaction().executeWithoutResult(status -> {
            a.rename(id, "new");
            Call.start(() -> {
                        assertBothSettleOn(id, "old");
                        return null;
                    })
                    .result();
        });

        assertBothSettleOn(id, "new");
    }

    @ParameterizedTest(name = "it was cached: {0}")
    @ValueSource(booleans = {false, true})
    void aWriteThatIsRolledBackIsSeenByItsOwnTransactionOnly(boolean cached) {
        long id = cached ? cachedItem() : newItem();

        a.transaction().executeWithoutResult(status -> {
            a.rename(id, "uncommitted");
            assertThat(a.name(id)).isEqualTo("uncommitted");
            assertThat(List.of(a.nameForOthers(id), b.nameForOthers(id))).containsOnly("old");
            assertThat(a.name(id)).isEqualTo("uncommitted");
            status.setRollbackOnly();
        });

        assertBothSettleOn(id, "old");
        assertThat(a.events(CacheEvent.Invalidated.class)).isEmpty();
    }

    enum Write {
        PLAIN,
        CLEAR,
        THEN_EVICTED,
        WHILE_REDIS_IS_DOWN
    }

    @ParameterizedTest(name = "{0}, read-only: {1}")
    @CsvSource({
        "PLAIN, true", "PLAIN, false",
        "CLEAR, true", "CLEAR, false",
        "THEN_EVICTED, true", "THEN_EVICTED, false",
        "WHILE_REDIS_IS_DOWN, true", "WHILE_REDIS_IS_DOWN, false"
    })
    void nobodyElseGetsATransactionsOldSnapshot(Write write, boolean readOnly) {
        long readMeanwhile = newItem();
        long readLater = newItem();

        inSnapshot(readOnly, () -> {
            Call.start(() -> renameOnB(write, List.of(readMeanwhile, readLater)))
                    .result();
            assertThat(a.name(readLater)).isEqualTo("old");
            assertThat(a.names.get(readMeanwhile, key -> {
                        assertThat(a.nameForOthers(key)).isEqualTo("new");
                        return a.loader.load(key);
                    }))
                    .contains("old");
        });

        assertThat(List.of(a.name(readLater), b.name(readLater))).containsOnly("new");
        a.redisLink.resume();
        b.redisLink.resume();
        assertBothSettleOn(readLater, "new");
        assertBothSettleOn(readMeanwhile, "new");
    }

    @ParameterizedTest(name = "read-only: {0}")
    @ValueSource(booleans = {true, false})
    void aSnapshotOfARowThatNobodyWroteIsCached(boolean readOnly) {
        long id = newItem();

        inSnapshot(readOnly, () -> assertThat(a.name(id)).isEqualTo("old"));

        assertThat(b.names.answer(id).source()).isIn(Source.STORE, Source.SHARED_LOAD);
    }

    @Test
    void aLoneWritersPutNeedsNoLoad() {
        long id = cachedItem();

        a.transaction().executeWithoutResult(status -> {
            a.rename(id, "new");
            a.names.put(id, "new");
        });

        assertThat(b.names.answer(id).source()).isEqualTo(Source.STORE);
        assertBothSettleOn(id, "new");
    }

    @ParameterizedTest(name = "the earlier writer puts last: {0}")
    @ValueSource(booleans = {true, false})
    void ofTwoWritersTheEarlierOnesValueIsNeverLeftCached(boolean earlierPutsLast) {
        long id = cachedItem();
        Runnable putEarlier = writeAndPause(a, id, "earlier");
        Runnable putLater = writeAndPause(b, id, "later");

        (earlierPutsLast ? List.of(putLater, putEarlier) : List.of(putEarlier, putLater)).forEach(Runnable::run);

        assertBothSettleOn(id, "later");
    }

    @Test
    void racingTransactionsThatPutLeaveTheCommittedRowOrNothing() {
        long id = cachedItem();

        for (int round = 0; round < 100; round++) {
            Call.results(Call.together(List.of(putting(a, id, "a" + round), putting(b, id, "b" + round))));

            String committed = database.sql.queryForObject("select name from item where id = ?", String.class, id);
            assertThat(List.of(a.name(id), b.name(id))).containsOnly(committed);
        }
    }

    @Test
    void aPausedNodeDelaysFiftyWritersByOneLeaseOnce() {
        List<Long> ids = Stream.generate(this::cachedItem).limit(50).toList();
        b.redisLink.stall();

        Call.results(Call.together(ids.stream().map(id -> renaming(a, id)).toList()));

        List<Duration> waits = a.events(CacheEvent.Invalidated.class).stream()
                .map(CacheEvent.Invalidated::took)
                .toList();
        assertThat(a.events(CacheEvent.AcknowledgementMissed.class)).isNotEmpty();
        assertThat(waits).hasSize(ids.size()).allMatch(wait -> wait.compareTo(DEFAULT_LEASE.multipliedBy(2)) < 0);
        assertThat(waits)
                .as("long waits, which only the first writer on each connection has")
                .filteredOn(wait -> wait.compareTo(DEFAULT_LEASE.dividedBy(2)) > 0)
                .hasSizeLessThanOrEqualTo(CONNECTIONS);
        assertThat(b.names.getAll(ids).values()).hasSize(ids.size()).containsOnly("new");
    }

    @Test
    void aKeyWrittenAHundredTimesASecondIsReadRightAndPromptlyByAHundredThreads() {
        int writes = 300;
        long id = newItem();
        a.rename(id, "0");
        AtomicInteger written = new AtomicInteger();
        LongAccumulator slowestNanos = new LongAccumulator(Math::max, 0);
        CountDownLatch over = new CountDownLatch(1);
        List<Call<Integer>> readers = Call.together(IntStream.range(0, 100)
                .mapToObj(i -> i % 2 == 0 ? a : b)
                .<Callable<Integer>>map(node -> () -> {
                    int reads = 0;
                    for (; !over.await(20, MILLISECONDS); reads++) {
                        int atLeast = written.get();
                        long start = System.nanoTime();
                        assertThat(Integer.parseInt(node.name(id))).isGreaterThanOrEqualTo(atLeast);
                        slowestNanos.accumulate(System.nanoTime() - start);
                    }
                    return reads;
                })
                .toList());

        long start = System.nanoTime();
        try {
            for (int version = 1; version <= writes; version++) {
                long due = start + MILLISECONDS.toNanos(10L * version);
                sleepUninterruptibly(Duration.ofNanos(due - System.nanoTime()));
                a.rename(id, Integer.toString(version));
                written.set(version);
            }
        } finally {
            over.countDown();
        }

        long millis = Duration.ofNanos(System.nanoTime() - start).toMillis();
        int reads = Call.results(readers).stream().mapToInt(Integer::intValue).sum();
        int loads = a.events(CacheEvent.Loaded.class).size()
                + b.events(CacheEvent.Loaded.class).size();
        Duration slowest = Duration.ofNanos(slowestNanos.get());
        System.out.printf(
                "%s: %d writes in %d ms, %d reads, %d loads, slowest read %d ms%n",
                access, writes, millis, reads, loads, slowest.toMillis());
        assertThat(slowest).isLessThan(Duration.ofSeconds(2));
        assertThat(loads).as("loads, against one for each write and node").isLessThanOrEqualTo(2 * (writes + 1));
        assertThat(reads).isGreaterThan(4 * writes);
    }

    @Test
    void aWritingTransactionThatLoadsAKeyCanWaitForOthersToReadIt() {
        long id = newItem();

        a.transaction().executeWithoutResult(status -> {
            assertThat(a.name(id)).isEqualTo("old");
            assertThat(List.of(a.nameForOthers(id), b.nameForOthers(id))).containsOnly("old");
        });

        assertBothSettleOn(id, "old");
    }

    @ParameterizedTest(name = "it is killed, and comes back from a snapshot: {0}")
    @ValueSource(booleans = {false, true})
    void aCommitReturnsNormallyWhenRedisHasJustStopped(boolean killed) {
        long id = cachedItem();
        redis.command("SAVE");

        try {
            a.transaction().executeWithoutResult(status -> {
                a.rename(id, "new");
                (killed ? (Runnable) redis::kill : (Runnable) redis::freeze).run();
            });

            assertThat(a.events(CacheEvent.Invalidated.class)).singleElement().matches(event -> !event.delivered());
            assertThat(List.of(b.name(id), a.name(id))).containsOnly("new");
            assertThat(database.outboxRows()).isOne();
        } finally {
            (killed ? (Runnable) redis::restart : (Runnable) redis::thaw).run();
        }

        assertBothSettleOn(id, "new");
    }

    @Test
    void tenCallersMissTogetherOnTwoConnectionsThatTransactionsHold() {
        try (Application small = new Application(access, redis, database, 2)) {
            small.keepCopy(newItem(), "old");
            long id = newItem();
            CountDownLatch poolTaken = new CountDownLatch(2);
            CompletableFuture<Void> leading = new CompletableFuture<>();
            List<Call<String>> calls = new ArrayList<>();
            for (boolean readOnly : List.of(true, true, true, false, false)) {
                TransactionTemplate transaction = small.transaction();
                transaction.setReadOnly(readOnly);
                calls.add(Call.start(() -> transaction.execute(status -> {
                    poolTaken.countDown();
                    Patience.resultOf(leading);
                    return small.name(id);
                })));
                // So that two readers get the connections, who will wait for the leader that needs one.
                Patience.soon().until(() -> poolTaken.getCount() == Math.max(0, 2 - calls.size()));
            }

            long start = System.nanoTime();
            calls.addAll(Call.start(
                    5,
                    () -> small.names
                            .get(id, key -> {
                                leading.complete(null);
                                return small.loader.load(key);
                            })
                            .orElseThrow()));

            assertThat(Call.results(calls)).hasSize(10).containsOnly("old");
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(3));
        }
    }

    enum Fault {
        SUBSCRIPTION_CUT,
        HALF_OPEN,
        REPLIES_LOST
    }

    @ParameterizedTest
    @EnumSource
    void aNodeThatDoesNotHearOfAWriteServesNoOldValue(Fault fault) {
        long readAtOnce = cachedItem();
        long readLater = cachedItem();

        switch (fault) {
            case SUBSCRIPTION_CUT ->
                assertThat(redis.command("CLIENT", "KILL", "TYPE", "pubsub")).isNotEqualTo("0");
            case HALF_OPEN -> b.redisLink.stall();
            case REPLIES_LOST -> b.redisLink.stallReplies();
        }
        a.rename(readAtOnce, "new");
        assertThat(b.name(readAtOnce)).isEqualTo("new");
        a.rename(readLater, "new");
        if (fault != Fault.SUBSCRIPTION_CUT) {
            b.redisLink.cutConnections(); // What was held back is never delivered.
            b.redisLink.resume();
        }

        assertBothSettleOn(readAtOnce, "new");
        assertBothSettleOn(readLater, "new");
    }

    @Test
    void readsPublishNoInvalidation() {
        List<String> published = new CopyOnWriteArrayList<>();
        try (RedisClient client = RedisClient.create(RedisURI.create("127.0.0.1", redis.port()));
                var subscriber = client.connectPubSub()) {
            subscriber.addListener(new RedisPubSubAdapter<>() {
                @Override
                public void message(String pattern, String channel, String message) {
                    published.add(message);
                }
            });
            subscriber.sync().psubscribe("*:announcements");
            long appended = database.server.statements("insert into cacheguard_outbox ");

            long id = cachedItem();
            assertThat(a.names.get(unusedId())).isEmpty();
            assertThat(b.names.getAll(List.of(id, newItem(), unusedId()))).hasSize(2);
            for (boolean readOnly : List.of(true, false)) {
                long cold = newItem();
                inSnapshot(readOnly, () -> a.name(cold));
            }
            a.rename(id, "new");

            subscriber.sync().ping(); // Its reply comes after whatever was published before.
            assertThat(published)
                    .as("announcements, with that of the one write")
                    .hasSize(1);
            assertThat(database.server.statements("insert into cacheguard_outbox "))
                    .isEqualTo(appended + 1);
        }
    }

    @Test
    void aReadOnlyTransactionCanInvalidate() {
        long id = cachedItem();
        database.sql.update("update item set name = 'new' where id = ?", id);

        inSnapshot(true, () -> a.names.invalidate(id));

        assertBothSettleOn(id, "new");
    }

    @Test
    void aHundredThousandInvalidationsInTransactionsLeaveThreadsAndMemoryBounded() {
        assertBurstIsBounded(
                200, 500, keys -> a.transaction().executeWithoutResult(status -> a.names.invalidateAll(keys)));
    }

    /** Has fifty threads make so many calls on A, each with keys of its own, of which one was cached and is written. */
    final void assertBurstIsBounded(int calls, int keysPerCall, Consumer<List<Long>> invalidate) {
        int writers = 50;
        long id = cachedItem();
        database.sql.update("update item set name = 'new' where id = ?", id);
        var threads = ManagementFactory.getThreadMXBean();
        int threadsBefore = threads.getThreadCount();
        long heapBefore = liveHeap();
        threads.resetPeakThreadCount();
        AtomicInteger next = new AtomicInteger();

        List<Call<Void>> burst = Call.start(writers, () -> {
            for (int call = next.getAndIncrement(); call < calls; call = next.getAndIncrement()) {
                long first = (long) call * keysPerCall;
                invalidate.accept(LongStream.range(first, first + keysPerCall)
                        .map(n -> n == 50_000 ? id : -n - 1)
                        .boxed()
                        .toList());
                a.forgetEvents();
            }
            return null;
        });
        Patience.soon().atMost(Duration.ofMinutes(2)).until(() -> burst.stream().allMatch(Call::isDone));
        Call.results(burst);

        assertThat(threads.getPeakThreadCount() - threadsBefore).isLessThan(writers + 20);
        assertThat(liveHeap() - heapBefore).as("growth of the heap").isLessThan(8L << 20);
        assertThat(Long.parseLong(redis.command(
                        "MEMORY", "USAGE", "cacheguard:" + Application.NAMESPACE + ":roster", "SAMPLES", "0")))
                .as("the roster's bytes")
                .isLessThan(8L << 20);
        assertThat(Long.parseLong(redis.command("DBSIZE"))).isLessThan(5_000);
        assertBothSettleOn(id, "new");
    }

    private static long liveHeap() {
        var memory = ManagementFactory.getMemoryMXBean();
        memory.gc();
        return memory.getHeapMemoryUsage().getUsed();
    }

    /** Runs the work on A, in a REPEATABLE READ transaction that has taken its snapshot. */
    private void inSnapshot(boolean readOnly, Runnable work) {
        TransactionTemplate transaction = a.transaction();
        transaction.setIsolationLevel(ISOLATION_REPEATABLE_READ);
        transaction.setReadOnly(readOnly);
        transaction.executeWithoutResult(status -> {
            a.sql.execute("select count(*) from item");
            work.run();
        });
    }

    private Void renameOnB(Write write, List<Long> ids) {
        if (write == Write.WHILE_REDIS_IS_DOWN) {
            a.redisLink.refuse();
            b.redisLink.refuse();
        }
        if (write == Write.CLEAR) {
            ids.forEach(id -> b.update(id, "new"));
            b.names.clear();
        } else {
            b.transaction().executeWithoutResult(status -> ids.forEach(id -> b.rename(id, "new")));
        }
        if (write == Write.THEN_EVICTED) {
            redis.command("FLUSHALL");
            Patience.soon()
                    .until(() -> !a.events(CacheEvent.CopiesDropped.class).isEmpty());
            a.keepCopy(newItem(), "old");
        }
        return null;
    }

    /** Commits a write, and returns what lets the writer go on to put its value. */
    private static Runnable writeAndPause(Application node, long id, String name) {
        Pause pause = new Pause();
        Call<String> writer = Call.start(() -> node.names.write(id, () -> {
            node.update(id, name);
            return pause.with(name);
        }));
        pause.awaitReached();
        return () -> {
            pause.end();
            assertThat(writer.result()).isEqualTo(name);
        };
    }

    private static Callable<Void> putting(Application node, long id, String name) {
        return () -> node.transaction().execute(status -> {
            node.rename(id, name);
            node.names.put(id, name);
            return null;
        });
    }

    private static Callable<Void> renaming(Application node, long id) {
        return () -> {
            node.rename(id, "new");
            return null;
        };
    }
}
