package io.cacheguard.springtests;

import static io.cacheguard.springtests.Expected.always;
import static io.cacheguard.springtests.Expected.onSpring;
import static io.cacheguard.springtests.Expected.withStarter;
import static io.cacheguard.springtests.Threads.giveTime;
import static io.cacheguard.springtests.Threads.inBackground;
import static io.cacheguard.springtests.Threads.resultOf;
import static io.cacheguard.springtests.Threads.waitFor;
import static io.cacheguard.springtests.Threads.waitUntil;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.cache.Cache;
import org.springframework.dao.DataAccessException;

/** Each test breaks its nodes' link to Redis, so each has nodes of its own. */
class OutageTest {

    private static final String FAILS = "Redis fails the call";

    @AutoClose
    private final Comparison impatient = Application.of()
            .behindProxy()
            .with("spring.data.redis.timeout", "1s")
            .with("cacheguard.backend-timeout", "1s")
            .compared();

    @AutoClose
    private final Comparison patient = Application.of().behindProxy().compared();

    @AutoClose
    private final Comparison guardGivesUpFirst = Application.of()
            .behindProxy()
            .with("cacheguard.backend-timeout", "500ms")
            .compared();

    @Test
    void methodsRunAndEvictionsReturnWhileRedisIsDown() {
        Expected expected = onSpring(FAILS, FAILS, FAILS, FAILS, FAILS, FAILS)
                .but(Difference.REDIS_OUTAGE, "old", "old", "returned", "new", FAILS, FAILS);
        impatient.check(expected, run -> {
            Row row = run.row("old");
            Node node = run.first();
            run.fleet().link().refuse();
            seeUnlessRedisFails(run, () -> node.read(row));
            seeUnlessRedisFails(run, () -> MethodStyle.SYNC.find(node, row.id(), row::read));
            seeUnlessRedisFails(run, () -> {
                node.update(row, "new");
                return "returned";
            });
            seeUnlessRedisFails(run, () -> node.read(row));
            seeUnlessRedisFails(run, () -> node.cached("orders", row.id()));
            seeUnlessRedisFails(run, () -> node.cache("shops").putIfAbsent(row.id(), "mine"));
        });
    }

    @Test
    void anEvictionDuringAnOutageIsDeliveredAfterIt() {
        impatient.check(withStarter(Difference.REDIS_OUTAGE, "new", "new", "new"), run -> {
            Row row = run.row("old");
            waitUntil(() -> isHit(run.first(), row));
            run.fleet().link().refuse();
            run.first().update(row, "new");
            run.see(() -> MethodStyle.MONO.find(run.second(), row.id(), row::read));
            run.fleet().link().resume();

            waitUntil(() -> isHit(run.first(), row));
            run.seeRead(run.first(), row);
            waitUntil(() -> isHit(run.second(), row));
            run.seeRead(run.second(), row);
        });
    }

    @Test
    void atMostThirtyTwoMethodsRunAtOnceAndAbandonedOnesDoNotCount() {
        impatient.check(withStarter(Difference.REDIS_OUTAGE, 40, 32), run -> {
            long id = run.row("any").id();
            Shops shops = run.first().shops();
            run.fleet().link().refuse();
            WaitingTest.abandonMonos(shops, id, 32);

            AtomicInteger running = new AtomicInteger();
            AtomicInteger most = new AtomicInteger();
            CountDownLatch full = new CountDownLatch(32);
            CompletableFuture<Void> tooMany = new CompletableFuture<>();
            Supplier<String> body = () -> {
                if (most.accumulateAndGet(running.incrementAndGet(), Math::max) > 32) {
                    tooMany.complete(null);
                }
                full.countDown();
                waitFor(full);
                giveTime(tooMany);
                running.decrementAndGet();
                return "value";
            };
            List<CompletableFuture<String>> calls = IntStream.range(0, 40)
                    .mapToObj(i -> inBackground(() -> shops.find(id + "-" + i, body)))
                    .toList();
            run.see(() -> calls.stream()
                    .map(Threads::resultOf)
                    .filter("value"::equals)
                    .count());
            run.see(most::get);
        });
    }

    @Test
    void aWriteReturnsOnlyWhenRedisHasIt() {
        patient.check(withStarter(Difference.COMPLETED_WRITES, false, "put", false, "miss", false, "miss"), run -> {
            long id = run.row("any").id();
            Cache cache = run.first().cache("shops");
            for (Runnable write : List.<Runnable>of(() -> cache.put(id, "put"), () -> cache.evict(id), cache::clear)) {
                cache.put(id, "old");
                run.fleet().link().stallRequests();
                CompletableFuture<Void> writing = CompletableFuture.runAsync(write, Threads.POOL);
                giveTime(writing);
                run.see(writing::isDone);
                run.fleet().link().resume();
                resultOf(writing);
                run.see(() -> run.second().cached("shops", id));
            }
        });
    }

    @Test
    void aCallerWinsAFreeLockAlthoughTheReplyIsLate() {
        guardGivesUpFirst.check(always(true), run -> {
            long id = run.row("any").id();
            Cache locks = run.first().cache("locks");
            locks.putIfAbsent("another", "mine");
            run.fleet().link().stallReplies();
            resumeAfter(run, Duration.ofSeconds(6));
            run.see(() -> locks.putIfAbsent(id, "mine") == null);
        });
    }

    @Test
    void aCodeIsConsumedDuringAStall() {
        guardGivesUpFirst.check(always(true), run -> {
            long id = run.row("any").id();
            Cache codes = run.first().cache("codes");
            codes.put(id, "1234");
            run.fleet().link().stall();
            resumeAfter(run, Duration.ofSeconds(6));
            run.see(() -> codes.evictIfPresent(id));
        });
    }

    private static void resumeAfter(Run run, Duration stall) {
        CompletableFuture.delayedExecutor(stall.toMillis(), MILLISECONDS)
                .execute(run.fleet().link()::resume);
    }

    private static boolean isHit(Node node, Row row) {
        int loads = row.reads();
        node.read(row);
        return row.reads() == loads;
    }

    /** Which exception Lettuce gives depends on when it notices that the connection has gone. */
    private static void seeUnlessRedisFails(Run run, Callable<Object> call) {
        run.see(() -> {
            try {
                return call.call();
            } catch (DataAccessException _) {
                return FAILS;
            }
        });
    }
}
