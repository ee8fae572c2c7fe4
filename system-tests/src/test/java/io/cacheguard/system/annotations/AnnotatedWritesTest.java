package io.cacheguard.system.annotations;

import static com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly;
import static java.util.concurrent.Executors.callable;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.function.UnaryOperator.identity;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.system.Call;
import io.cacheguard.system.Patience;
import io.cacheguard.system.Pause;
import io.cacheguard.system.coherence.Database;
import io.cacheguard.testkit.server.RedisServer;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.Hibernate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** Evictions, puts and transactions in two applications on one Redis and one PostgreSQL. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class AnnotatedWritesTest {
    private static final int CONNECTIONS = 10;

    private final RedisServer redis = RedisServer.start();
    private final Database database = withTables(new Database());
    private final Instance first = start(CONNECTIONS);
    private final Instance second = start(CONNECTIONS);
    private final Items a = first.bean(Items.class);
    private final Items b = second.bean(Items.class);
    private final AtomicLong ids = new AtomicLong();

    /** A transaction's load is cached only once its node trusts Redis, and no clear may have overlapped it. */
    @BeforeEach
    void awaitHealth() {
        for (Items node : List.of(a, b)) {
            Patience.soon().until(() -> {
                long id = newItem();
                node.writing(() -> name(node, id));
                return node.name(id, row -> "missed").equals("old");
            });
        }
    }

    @AfterEach
    void endFaultsAndExpectAnEmptyOutbox() {
        resumeLinks();
        Patience.soon().until(() -> database.outboxRows() == 0);
    }

    @AfterAll
    void stop() {
        first.close();
        second.close();
        database.close();
        redis.close();
    }

    @Test
    void aLoadThatWasPausedOverAWriteServesOnlyItsOwnCaller() {
        long id = newItem();
        Pause pause = new Pause();
        Call<String> paused = Call.start(() -> a.name(id, pause::with));
        pause.awaitReached();

        b.rename(id, "new");
        assertThat(name(a, id)).isEqualTo("new");
        pause.end();

        assertThat(paused.result()).isEqualTo("old");
        assertBothSettleOn(id, "new");
    }

    @Test
    void aReloadInTheGraceThatWasPausedOverAWriteIsNotCached() {
        long id = newItem();
        a.briefName(id, identity());
        Patience.soon().until(() -> redis.command("EXISTS", "brief::" + id).equals("0"));
        Pause pause = new Pause();
        Call<String> reload = Call.start(() -> a.briefName(id, pause::with));
        pause.awaitReached();
        assertThat(b.briefName(id, _ -> "missed")).isEqualTo("old");

        b.rename(id, "new");
        assertThat(a.briefName(id, identity())).isEqualTo("new");
        pause.end();
        reload.result();

        assertThat(List.of(a.briefName(id, identity()), b.briefName(id, identity())))
                .containsOnly("new");
    }

    @Test
    void whatIsReadBetweenAWriteAndItsCommitIsGoneAfterIt() {
        long id = newItem();

        a.writing(() -> {
            a.rename(id, "new");
            elsewhere(() -> assertBothSettleOn(id, "old"));
        });

        assertBothSettleOn(id, "new");
    }

    @Test
    void aWriteThatIsRolledBackIsSeenByItsOwnTransactionOnly() {
        long id = cachedItem();

        assertThatThrownBy(() -> a.writing(() -> {
                    a.saveInTransaction(id, "uncommitted");
                    assertThat(name(a, id)).isEqualTo("uncommitted");
                    elsewhere(() -> assertBothSettleOn(id, "old"));
                    throw new IllegalStateException("roll back");
                }))
                .hasMessage("roll back");

        assertBothSettleOn(id, "old");
    }

    enum Write {
        PLAIN,
        CLEAR,
        THEN_EVICTED,
        WHILE_REDIS_IS_DOWN
    }

    @ParameterizedTest(name = "{0}, read-only: {1}")
    @CsvSource({
        "PLAIN, true",
        "PLAIN, false",
        "CLEAR, true",
        "CLEAR, false",
        "THEN_EVICTED, true",
        "WHILE_REDIS_IS_DOWN, true"
    })
    void nobodyElseGetsATransactionsOldSnapshot(Write write, boolean readOnly) {
        long id = newItem();

        inTransaction(a, readOnly, () -> {
            elsewhere(() -> renameOnB(write, id));
            assertThat(a.nameInTransaction(id)).isEqualTo("old");
        });

        assertThat(List.of(name(a, id), name(b, id))).containsOnly("new");
        resumeLinks();
        assertBothSettleOn(id, "new");
    }

    @ParameterizedTest(name = "the earlier writer puts last: {0}")
    @ValueSource(booleans = {true, false})
    void ofTwoWritersTheEarlierOnesResultIsNeverLeftCached(boolean earlierPutsLast) {
        long id = cachedItem();
        Runnable putEarlier = saveAndPause(a, id, "earlier");
        Runnable putLater = saveAndPause(b, id, "later");

        (earlierPutsLast ? List.of(putLater, putEarlier) : List.of(putEarlier, putLater)).forEach(Runnable::run);

        assertBothSettleOn(id, "later");
    }

    @Test
    void racingTransactionsThatPutLeaveTheCommittedRowOrNothing() {
        long id = cachedItem();
        for (int round = 0; round < 30; round++) {
            String suffix = " " + round;
            Call.results(Call.together(List.<Callable<String>>of(
                    () -> a.saveInTransaction(id, "a" + suffix), () -> b.saveInTransaction(id, "b" + suffix))));

            assertThat(List.of(name(a, id), name(b, id)))
                    .containsOnly(database.sql.queryForObject("select name from item where id = ?", String.class, id));
        }
    }

    @Test
    void aPausedNodeDelaysFiftyWritersByOneLeaseOnce() {
        List<Long> items = Stream.generate(this::cachedItem).limit(50).toList();
        second.redisLink.stall();

        Duration took = timed(() -> Call.results(Call.together(
                items.stream().map(id -> callable(() -> a.rename(id, "new"))).toList())));

        assertThat(took)
                .as("against a lease for each round of the pool")
                .isLessThan(CacheGuards.DEFAULT_LEASE.multipliedBy(4));
        assertThat(items).allMatch(id -> name(b, id).equals("new"));
    }

    @Test
    void aKeyWrittenAHundredTimesASecondIsReadRightAndPromptlyByAHundredThreads() {
        int writes = 150;
        long id = newItem();
        a.rename(id, "0");
        AtomicInteger written = new AtomicInteger();
        AtomicInteger loads = new AtomicInteger();
        LongAccumulator slowestMillis = new LongAccumulator(Math::max, 0);
        CountDownLatch over = new CountDownLatch(1);
        List<Call<Object>> readers = Call.together(IntStream.range(0, 100)
                .<Callable<Object>>mapToObj(i -> () -> {
                    while (!over.await(20, MILLISECONDS)) {
                        int atLeast = written.get();
                        Runnable read = () -> assertThat(
                                        Integer.parseInt((i % 2 == 0 ? a : b).nameAfter(id, loads::incrementAndGet)))
                                .isGreaterThanOrEqualTo(atLeast);
                        slowestMillis.accumulate(timed(read).toMillis());
                    }
                    return null;
                })
                .toList());

        try {
            for (int version = 1; version <= writes; version++) {
                String name = Integer.toString(version);
                Duration took = timed(() -> a.rename(id, name));
                written.set(version);
                sleepUninterruptibly(Duration.ofMillis(10).minus(took));
            }
        } finally {
            over.countDown();
        }

        Call.results(readers);
        assertThat(slowestMillis.get()).isLessThan(2000);
        assertThat(loads.get()).as("loads, against one for each write and node").isBetween(1, 2 * (writes + 1));
    }

    @Test
    void aWritingTransactionThatLoadsAKeyCanWaitForOthersToReadIt() {
        long id = newItem();

        a.writing(() -> {
            assertThat(name(a, id)).isEqualTo("old");
            elsewhere(() -> assertBothSettleOn(id, "old"));
        });
    }

    @Test
    void aCommitReturnsNormallyWhenRedisHasJustStopped() {
        long id = cachedItem();
        try {
            a.writing(() -> {
                a.rename(id, "new");
                redis.freeze();
            });

            assertThat(List.of(name(b, id), name(a, id))).containsOnly("new");
            assertThat(database.outboxRows()).isPositive();
        } finally {
            redis.thaw();
        }
        assertBothSettleOn(id, "new");
    }

    @ParameterizedTest(name = "in a transaction: {0}")
    @ValueSource(booleans = {true, false})
    void aWriterThatIsCutOffFromRedisReachesTheOthersThroughTheOutbox(boolean transactional) {
        long id = cachedItem();
        second.redisLink.refuse();

        if (transactional) {
            b.rename(id, "new");
        } else {
            b.save(id, "new", identity());
        }

        assertThat(List.of(name(a, id), name(b, id))).containsOnly("new");
        awaitHit(a, id, "new");
    }

    @Test
    void tenCallersMissTogetherOnTwoConnectionsThatTransactionsHold() {
        try (Instance instance = start(2)) {
            Items small = instance.bean(Items.class);
            awaitHit(small, newItem(), "old");
            long id = newItem();
            CountDownLatch poolTaken = new CountDownLatch(2);
            CompletableFuture<Void> leading = new CompletableFuture<>();
            List<Call<Object>> calls = new ArrayList<>();
            for (boolean readOnly : List.of(true, true, true, false, false)) {
                calls.add(Call.start(callable(() -> inTransaction(small, readOnly, () -> {
                    poolTaken.countDown();
                    Patience.resultOf(leading);
                    assertThat(small.nameInTransaction(id)).isEqualTo("old");
                }))));
                // So that two readers get the connections, who will wait for the leader that needs one.
                Patience.soon().until(() -> poolTaken.getCount() == Math.max(0, 2 - calls.size()));
            }

            calls.addAll(Call.start(
                    5,
                    () -> assertThat(small.nameAfter(id, () -> leading.complete(null)))
                            .isEqualTo("old")));

            assertThat(timed(() -> Call.results(calls))).isLessThan(Duration.ofSeconds(3));
        }
    }

    @ParameterizedTest(name = "half-open: {0}")
    @ValueSource(booleans = {false, true})
    void aNodeWhoseSubscriptionIsCutServesNoOldValue(boolean halfOpen) {
        long id = cachedItem();
        if (halfOpen) {
            second.redisLink.stall();
        } else {
            assertThat(redis.command("CLIENT", "KILL", "TYPE", "pubsub")).isNotEqualTo("0");
        }

        a.rename(id, "new");

        assertThat(name(b, id)).isEqualTo("new");
    }

    @Test
    void withoutNearCopiesNeitherReadsNorEvictionsAreAnnounced() {
        List<String> published = new CopyOnWriteArrayList<>();
        try (RedisClient client = RedisClient.create(RedisURI.create("127.0.0.1", redis.port()));
                var subscriber = client.connectPubSub()) {
            subscriber.addListener(new RedisPubSubAdapter<>() {
                @Override
                public void message(String pattern, String channel, String message) {
                    published.add(message);
                }
            });
            subscriber.sync().psubscribe("*:announcements", "*:holder:*");

            long id = cachedItem();
            a.nameInTransaction(newItem());
            long cold = newItem();
            a.writing(() -> name(a, cold));
            a.forget(id);
            redis.command("PUBLISH", "test:announcements", "the test's own");
            subscriber.sync().ping(); // Its reply comes after whatever was published before.

            assertThat(published).containsExactly("the test's own");
        }
    }

    @Test
    void aHundredThousandEvictionsLeaveThreadsAndMemoryBounded() {
        int writers = 50;
        long id = cachedItem();
        database.sql.update("update item set name = 'new' where id = ?", id);
        var threads = ManagementFactory.getThreadMXBean();
        int threadsBefore = threads.getThreadCount();
        long heapBefore = liveHeap();
        threads.resetPeakThreadCount();
        AtomicInteger next = new AtomicInteger();

        List<Call<Object>> burst = Call.start(writers, callable(() -> {
            for (int n = next.getAndIncrement(); n < 100_000; n = next.getAndIncrement()) {
                a.forget(n == 50_000 ? id : "key " + n);
            }
        }));
        Patience.soon().atMost(Duration.ofMinutes(2)).until(() -> burst.stream().allMatch(Call::isDone));

        Call.results(burst);
        assertThat(threads.getPeakThreadCount() - threadsBefore).isLessThan(writers + 20);
        assertThat(liveHeap() - heapBefore).as("growth of the heap").isLessThan(8L << 20);
        assertBothSettleOn(id, "new");
    }

    @Test
    void aLazyCollectionThatItsSessionCanLoadWorksOnTheOther() {
        long id = newItem();
        database.sql.update("insert into item_labels values (?, 'red')", id);

        a.reading(() -> a.item(id, entities -> entities.find(Item.class, id)));

        assertThat(b.item(id, entities -> null).labels).containsExactly("red");
    }

    @Test
    void anInitializedHibernateProxyIsReturnedAndTheOtherGetsItsEntity() {
        long id = newItem();

        a.reading(() -> assertThat(a.item(id, entities -> {
                    Item proxy = entities.getReference(Item.class, id);
                    Hibernate.initialize(proxy);
                    return proxy;
                }))
                .isNotExactlyInstanceOf(Item.class));

        assertThat(b.item(id, entities -> entities.find(Item.class, id)).name).isEqualTo("old");
    }

    private static Database withTables(Database database) {
        database.sql.execute("create table item (id bigint primary key, name varchar(100) not null)");
        database.sql.execute("create table item_labels (item_id bigint, labels varchar(100))");
        new ResourceDatabasePopulator(new ClassPathResource("io/cacheguard/adapters/jpa/outbox-postgresql.sql"))
                .execute(database.sql.getDataSource());
        return database;
    }

    private Instance start(int connections) {
        return new Instance(
                Instance.WithDatabase.class,
                Items.class,
                redis,
                "spring.application.name=items",
                "spring.datasource.url=" + database.server.jdbcUrl(),
                "spring.datasource.username=" + database.server.username(),
                "spring.datasource.password=" + database.server.password(),
                "spring.datasource.hikari.maximum-pool-size=" + connections,
                "cacheguard.caches.brief.ttl=500ms",
                "cacheguard.caches.brief.grace=1m");
    }

    /** Adds an item named "old", that no node has read. */
    private long newItem() {
        long id = ids.incrementAndGet();
        database.sql.update("insert into item values (?, 'old')", id);
        return id;
    }

    private long cachedItem() {
        long id = newItem();
        assertBothSettleOn(id, "old");
        return id;
    }

    private void assertBothSettleOn(long id, String name) {
        awaitHit(b, id, name);
        awaitHit(a, id, name);
    }

    /** Reads until the method no longer runs, and expects the same name all along. */
    private static void awaitHit(Items node, long id, String name) {
        Patience.soon().until(() -> {
            AtomicBoolean loaded = new AtomicBoolean();
            assertThat(node.nameAfter(id, () -> loaded.set(true))).isEqualTo(name);
            return !loaded.get();
        });
    }

    private void renameOnB(Write write, long id) {
        if (write == Write.WHILE_REDIS_IS_DOWN) {
            first.redisLink.refuse();
            second.redisLink.refuse();
        }
        if (write == Write.CLEAR) {
            b.renameAndClear(id, "new");
        } else {
            b.rename(id, "new");
        }
        if (write == Write.THEN_EVICTED) {
            int losses = first.losses.get();
            redis.command("FLUSHALL");
            Patience.soon().until(() -> first.losses.get() > losses);
            cachedItem();
        }
    }

    private void resumeLinks() {
        first.redisLink.resume();
        second.redisLink.resume();
    }

    /** Commits a write, and returns what lets its method return. */
    private static Runnable saveAndPause(Items node, long id, String name) {
        Pause pause = new Pause();
        Call<String> writer = Call.start(() -> node.save(id, name, pause::with));
        pause.awaitReached();
        return () -> {
            pause.end();
            writer.result();
        };
    }

    private static String name(Items node, long id) {
        return node.name(id, identity());
    }

    private static void inTransaction(Items node, boolean readOnly, Runnable work) {
        (readOnly ? (Consumer<Runnable>) node::reading : (Consumer<Runnable>) node::writing).accept(work);
    }

    private static void elsewhere(Runnable work) {
        Call.start(callable(work)).result();
    }

    private static Duration timed(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return Duration.ofNanos(System.nanoTime() - start);
    }

    private static long liveHeap() {
        var memory = ManagementFactory.getMemoryMXBean();
        memory.gc();
        return memory.getHeapMemoryUsage().getUsed();
    }
}
