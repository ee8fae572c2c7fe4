package io.cacheguard.spring.cache;

import static io.cacheguard.spring.cache.AnnotationsContract.throwing;
import static io.cacheguard.spring.cache.Starter.cache;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.KeyScope;
import io.cacheguard.domain.OverloadedException;
import io.cacheguard.domain.WaitAbortedException;
import io.cacheguard.domain.admin.CacheAdmin;
import io.cacheguard.spring.cache.Shelf.Book;
import io.cacheguard.testkit.FakeClock;
import io.cacheguard.testkit.server.FaultProxy;
import io.cacheguard.testkit.server.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.Cache;

/** What each of {@code cacheguard.defaults} and {@code cacheguard.caches} does to an annotated cache. */
@Timeout(60)
final class AnnotatedSettingsTest {
    private static final String BOOKS = "cacheguard.caches.books.";
    private static final String SPRINGS_TTL = "spring.cache.redis.time-to-live=";

    private final FakeClock clock = new FakeClock();
    private final AtomicInteger loads = new AtomicInteger();
    private final ApplicationContextRunner local =
            Starter.local().withBean(FakeClock.class, () -> clock).withPropertyValues("cacheguard.defaults.jitter=0");
    private Shelf shelf;
    private Cache books;
    private CacheAdmin admin;

    @ParameterizedTest(name = "defaults {0}, Spring {1}, own {2}")
    @CsvSource({"1m, '', '', 1", "1m, 2m, '', 2", "3m, 2m, '', 2", "1m, 2m, 3m, 3", "3m, 2m, 1m, 1"})
    void aCachesOwnTtlWinsOverSpringsAndThatOverTheDefault(String defaults, String springs, String own, int minutes) {
        run(
                local.withPropertyValues(
                        "cacheguard.defaults.ttl=" + defaults, SPRINGS_TTL + springs, BOOKS + "ttl=" + own),
                () -> {
                    find(1);
                    shelf.save(2, () -> "put");

                    assertExpireAfter(ofMinutes(minutes), 1, 2);
                });
    }

    @Test
    void withoutAnyTtlAnEntryStays() {
        run(local, () -> {
            find(1);

            clock.advance(Duration.ofHours(2));

            assertThat(find(1)).isEqualTo("load 1");
        });
    }

    @ParameterizedTest
    @CsvSource({"'', 60", "10s, 10", "1h, 300"})
    void absentTtlShortensALoadedNullButNoPutOfOne(String absentTtl, int seconds) {
        run(local.withPropertyValues(SPRINGS_TTL + "5m", BOOKS + "absent-ttl=" + absentTtl), () -> {
            shelf.find(1, () -> null);
            assertExpireAfter(ofSeconds(seconds), 1);

            shelf.save(2, () -> null);
            assertExpireAfter(ofMinutes(5), 2);
        });
    }

    @Test
    void jitterShortensLoadedValuesByUpToItsShareAndNoPuts() {
        run(local.withPropertyValues(SPRINGS_TTL + "100s", BOOKS + "jitter=0.5"), () -> {
            for (long id = 1; id <= 100; id++) {
                find(id);
                shelf.save(-id, () -> "put");
            }

            clock.advance(ofSeconds(49));
            assertThat(cachedAmong(1, 100)).isEqualTo(100);
            clock.advance(ofSeconds(26));
            assertThat(cachedAmong(1, 100)).isBetween(15L, 85L);
            clock.advance(ofMillis(24_900));
            assertThat(cachedAmong(-100, -1)).isEqualTo(100);
            clock.advance(ofMillis(200));
            assertThat(cachedAmong(-100, 100)).isZero();
        });
    }

    @Test
    void withoutMaxWaitACallerRunsTheMethodOnceALoadHasTakenFourSeconds() {
        run(local, () -> {
            try (HeldLoad _ = new HeldLoad(1)) {
                clock.advance(ofMillis(3900));
                Future<String> waiter = shelf.findLater(1, () -> completedFuture("waiter's"));
                assertThat(waiter).isNotDone();

                assertThat(withinFakeTime(waiter, ofSeconds(1))).isEqualTo("waiter's");
            }
        });
    }

    @Test
    void withMaxWaitACallerFailsWhenItRunsOut() {
        run(local.withPropertyValues(BOOKS + "max-wait=1s"), () -> {
            try (HeldLoad _ = new HeldLoad(1)) {
                Future<String> waiter = shelf.findLater(1, () -> completedFuture(load()));

                assertThatThrownBy(() -> withinFakeTime(waiter, ofSeconds(3)))
                        .hasCauseInstanceOf(WaitAbortedException.class);
                assertThat(Duration.ofNanos(clock.nanos())).isGreaterThanOrEqualTo(ofSeconds(1));
                assertThat(loads).hasValue(0);
            }
        });
    }

    @Test
    void withoutAnOriginLimitAnyNumberOfLoadsRunAtOnce() {
        run(local, () -> {
            List<HeldLoad> running =
                    LongStream.range(0, 40).mapToObj(HeldLoad::new).toList();

            assertThat(running).extracting(HeldLoad::finish).containsOnly("held");
        });
    }

    @Test
    void anOriginLimitShedsLoadsButNoHits() {
        run(
                local.withPropertyValues(BOOKS + "origin-limit.concurrent-loads=1", BOOKS + "origin-limit.max-wait=0s"),
                () -> {
                    find(1);
                    try (HeldLoad _ = new HeldLoad(2)) {
                        assertThatThrownBy(() -> find(3)).isInstanceOf(OverloadedException.class);
                        assertThat(find(1)).isEqualTo("load 1");
                    }

                    assertThat(find(3)).isEqualTo("load 2");
                });
    }

    @ParameterizedTest
    @CsvSource({"'', load 2", "false, load 1"})
    void earlyRefreshReloadsABusyKeyOnceJustBeforeItExpires(String earlyRefresh, String last) {
        run(local.withPropertyValues(SPRINGS_TTL + "10s", BOOKS + "early-refresh=" + earlyRefresh), () -> {
            find(1);
            clock.advance(ofSeconds(8));
            assertThat(lastOfManyReads(1)).isEqualTo("load 1");

            clock.advance(ofMillis(1990));

            assertThat(lastOfManyReads(1)).isEqualTo(last);
        });
    }

    @Test
    void inTheGraceOneCallerReloadsAndTheOthersGetTheExpiredValue() {
        run(local.withPropertyValues(SPRINGS_TTL + "10s", BOOKS + "grace=5s"), () -> {
            find(1);
            clock.advance(ofSeconds(14));
            assertThat(books.get(1L))
                    .as("what a reader without the starter finds")
                    .isNull();

            try (HeldLoad reload = new HeldLoad(1)) {
                assertThat(find(1)).isEqualTo("load 1");
                assertThat(reload.finish()).isEqualTo("held");
            }

            assertThat(find(1)).isEqualTo("held");
        });
    }

    @ParameterizedTest(name = "evicted: {0}")
    @ValueSource(booleans = {true, false})
    void afterAnEvictionOrTheGraceTheOthersWaitForTheReload(boolean evicted) {
        run(local.withPropertyValues(SPRINGS_TTL + "10s", BOOKS + "grace=5s"), () -> {
            find(1);
            clock.advance(ofSeconds(evicted ? 11 : 16));
            if (evicted) {
                books.evict(1L);
            }

            try (HeldLoad reload = new HeldLoad(1)) {
                Future<String> waiter = shelf.findLater(1, () -> completedFuture(load()));
                reload.finish();

                assertThat(waiter.get()).isEqualTo("held");
            }
        });
    }

    @Test
    void staleIfErrorAnswersAFailedLoadWithTheExpiredValueUnlessThatWasEvicted() {
        run(local.withPropertyValues(SPRINGS_TTL + "10s", BOOKS + "stale-if-error=1m"), () -> {
            IOException failure = new IOException();
            find(1);
            find(2);
            find(3);
            clock.advance(ofSeconds(69));
            books.evict(2L);

            assertThat(shelf.find(1, throwing(failure))).isEqualTo("load 1");
            assertThatThrownBy(() -> shelf.find(2, throwing(failure))).isSameAs(failure);
            assertThat(find(3)).isEqualTo("load 4");

            clock.advance(ofSeconds(2));
            assertThatThrownBy(() -> shelf.find(1, throwing(failure))).isSameAs(failure);
        });
    }

    /** The local store has no outages. */
    @ParameterizedTest
    @CsvSource({"1h, load 1", "0s, from the origin"})
    void staleInOutageServesNearCopiesWhileRedisIsAway(String staleInOutage, String answer) {
        try (RedisServer redis = RedisServer.start();
                FaultProxy link = FaultProxy.to(redis.port())) {
            ApplicationContextRunner application = Starter.on(redis)
                    .withPropertyValues(
                            "spring.data.redis.port=" + link.port(),
                            "cacheguard.backend-timeout=2s",
                            BOOKS + "near-size=1MB",
                            BOOKS + "near-ttl=1m",
                            BOOKS + "stale-in-outage=" + staleInOutage);
            run(application, () -> {
                await().until(() -> find(1).equals("load 1") && admin.status().nearCopies() == 1);

                link.refuse();

                await().atMost(ofSeconds(30))
                        .during(CacheGuards.DEFAULT_LEASE.multipliedBy(2))
                        .until(() -> shelf.find(1, () -> "from the origin").equals(answer));
            });
        }
    }

    @ParameterizedTest
    @CsvSource({"'', false", "1MB, true"})
    void onlyWithNearSizeDoHitsShareAnImmutableValue(String nearSize, boolean shared) {
        run(local.withPropertyValues(BOOKS + "near-size=" + nearSize), () -> {
            List<Book> reads = LongStream.range(0, 4)
                    .mapToObj(_ -> shelf.findAny(1, Book.class, () -> new Book(1, load())))
                    .toList();

            assertThat(reads).containsOnly(new Book(1, "load 1"));
            assertThat(reads.get(2))
                    .satisfies(
                            shared
                                    ? book -> assertThat(book).isSameAs(reads.get(3))
                                    : book -> assertThat(book).isNotSameAs(reads.get(3)));
        });
    }

    @Test
    void anAuditReportsAndMendsOnlyAnEntryWhoseWriteWasNeverAnnounced() {
        run(local.withPropertyValues(BOOKS + "audit=1"), () -> {
            for (long id = 1; id <= 3; id++) {
                shelf.find(id, () -> "old");
            }

            shelf.find(1, () -> "old");
            shelf.find(2, () -> "new");
            shelf.find(3, () -> "new");
            books.evict(3L);
            clock.advance(CacheGuards.DEFAULT_LEASE.multipliedBy(4));

            assertThat(admin.status().mismatches()).containsExactly("books::2");
            assertThat(books.get(2L, String.class)).isEqualTo("new");
        });
    }

    @Test
    void aBypassRunsTheMethodEachTimeAndItsWritesStillArrive() {
        run(local.withPropertyValues(BOOKS + "bypass=true"), () -> {
            assertThat(List.of(find(1), find(1))).containsExactly("load 1", "load 2");
            assertThat(books.get(1L)).isNull();

            shelf.save(1, () -> "put");
            assertThat(books.get(1L, String.class)).isEqualTo("put");
            assertThat(find(1)).isEqualTo("load 3");

            shelf.drop(1, () -> null);
            assertThat(books.get(1L)).isNull();
        });
    }

    @Test
    void withinTheReplicaLagOfAWriteTheMethodIsToldAndItsResultIsNotCached() {
        run(local.withPropertyValues(BOOKS + "replica-lag=5s"), () -> {
            clock.advance(ofSeconds(6));
            shelf.drop(1, () -> null);
            clock.advance(ofSeconds(4));

            assertThat(shelf.find(1, AnnotatedSettingsTest::source)).isEqualTo("primary");
            assertThat(shelf.find(2, AnnotatedSettingsTest::source)).isEqualTo("replica");
            assertThat(books.get(1L)).isNull();
            assertThat(books.get(2L)).isNotNull();

            clock.advance(ofSeconds(2));
            assertThat(shelf.find(1, AnnotatedSettingsTest::source)).isEqualTo("replica");
            assertThat(books.get(1L)).isNotNull();
        });
    }

    @Test
    void aKeyScopePartsEntriesUnlessScopedIsOffAndAClearCoversEveryScope() {
        AtomicReference<String> tenant = new AtomicReference<>("acme");
        ApplicationContextRunner application = local.withBean(KeyScope.class, () -> tenant::get)
                .withPropertyValues("cacheguard.caches.spares.scoped=false");
        run(application, () -> {
            shelf.find(1, tenant::get);
            shelf.findSpare(1, tenant::get);

            tenant.set("zenith");
            assertThat(books.get(1L)).isNull();
            assertThat(shelf.find(1, tenant::get)).isEqualTo("zenith");
            assertThat(shelf.findSpare(1, tenant::get)).isEqualTo("acme");
            shelf.dropAll();

            tenant.set("acme");
            assertThat(find(1)).isEqualTo("load 1");
        });
    }

    private void run(ApplicationContextRunner application, Executable test) {
        application.withBean(Shelf.class).run(context -> {
            shelf = context.getBean(Shelf.class);
            books = cache(context, "books");
            books.get("a first use, which lists the cache");
            admin = context.getBean(CacheGuards.class).caches().getFirst();
            test.execute();
        });
    }

    private String find(long id) throws Exception {
        return shelf.find(id, this::load);
    }

    private String load() {
        return "load " + loads.incrementAndGet();
    }

    private static String source() {
        return CacheGuards.justWritten() ? "primary" : "replica";
    }

    private String lastOfManyReads(long id) throws Exception {
        for (int read = 0; read < 200; read++) {
            find(id);
        }
        return find(id);
    }

    private long cachedAmong(long first, long last) {
        return LongStream.rangeClosed(first, last)
                .filter(id -> books.get(id) != null)
                .count();
    }

    private void assertExpireAfter(Duration ttl, long... ids) {
        clock.advance(ttl.minusMillis(10));
        assertThat(LongStream.of(ids).mapToObj(books::get)).doesNotContainNull();
        clock.advance(ofMillis(20));
        assertThat(LongStream.of(ids).mapToObj(books::get)).containsOnlyNulls();
    }

    /** The call sets its timers on a thread of its own, so the clock moves in small steps, up to the limit. */
    private String withinFakeTime(Future<String> call, Duration limit) throws Exception {
        long deadline = clock.nanos() + limit.toNanos();
        await().atMost(ofSeconds(30)).pollInterval(ofMillis(20)).until(() -> {
            clock.advance(clock.nanos() < deadline ? ofMillis(20) : Duration.ZERO);
            return call.isDone();
        });
        return call.get();
    }

    /** A call on another thread, whose method has begun and returns "held" when it is let go. */
    private final class HeldLoad implements AutoCloseable {
        private final CompletableFuture<String> origin = new CompletableFuture<>();
        private final FutureTask<String> call;

        HeldLoad(long id) {
            CompletableFuture<Void> begun = new CompletableFuture<>();
            call = new FutureTask<>(() -> shelf.find(id, () -> {
                begun.complete(null);
                return origin.join();
            }));
            Thread.startVirtualThread(call);
            assertThat(begun).succeedsWithin(ofSeconds(20));
        }

        String finish() {
            origin.complete("held");
            assertThat(call).succeedsWithin(ofSeconds(20));
            return call.resultNow();
        }

        @Override
        public void close() {
            finish();
        }
    }
}
