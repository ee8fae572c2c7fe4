package io.cacheguard.springtests;

import static io.cacheguard.springtests.Applications.ORDINARY;
import static io.cacheguard.springtests.Expected.always;
import static io.cacheguard.springtests.Expected.onSpring;
import static io.cacheguard.springtests.Threads.inBackground;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.support.NullValue;
import org.springframework.security.core.authority.SimpleGrantedAuthority;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The cache {@code shops} is one that methods load, and {@code orders} one that is only put to. */
class PutsTest {

    @Test
    void aPendingOrderThatADoubleClickPutsTwiceIsThere() {
        ORDINARY.check(always("pending", "pending", "pending"), run -> {
            long id = run.row("any").id();
            Gate.during(
                    gate -> run.first().shops().save(id, () -> gate.pass("pending")),
                    () -> run.second().shops().save(id, () -> "pending"));
            run.see(() -> run.second().cached("shops", id));
            run.see(() -> run.first().shops().find(id, () -> null));
            run.see(() -> run.second().shops().find(id, Refusal.body("no such order")));
        });
    }

    @Test
    void theLastOfTwoOverlappingPutsStaysWhileTheMethodHasNothingBetter() {
        ORDINARY.check(always("last", "last", "last", "last"), run -> {
            long id = run.row("any").id();
            Gate.during(
                    gate -> run.first().shops().save(id, () -> gate.pass("last")),
                    () -> run.second().shops().save(id, () -> "earlier"));
            run.see(() -> run.second().cached("shops", id));
            run.see(() -> run.first().shops().find(id, () -> null));
            run.see(() -> run.second().shops().find(id, Refusal.body("no such order")));
            run.see(() -> run.first().cached("shops", id));
        });
    }

    @Test
    void afterOverlappingPutsAnAnnotatedReadGivesWhatTheDatabaseHas() {
        ORDINARY.check(
                onSpring("older", "older").butOnBothNodes(Difference.OVERLAPPING_PUTS, "older", "newer"), run -> {
                    Row row = run.row("old");
                    Gate.during(
                            gate -> run.first().shops().save(row.id(), () -> gate.pass(row.write("older"))),
                            () -> run.second().save(row, "newer"));
                    run.see(() -> run.second().cached("shops", row.id()));
                    run.seeRead(run.second(), row);
                });
    }

    @Test
    void aPutThatAnEvictionOverlapsIsDropped() {
        ORDINARY.check(onSpring("older").butOnBothNodes(Difference.OVERLAPPING_PUTS, "miss"), run -> {
            Row row = run.row("old");
            Gate.during(
                    gate -> run.first().shops().save(row.id(), () -> gate.pass(row.write("older"))),
                    () -> run.second().update(row, "newer"));
            run.see(() -> run.second().cached("shops", row.id()));
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"shops", "orders"})
    void aPutAfterACommitIsAHit(String cache) {
        ORDINARY.check(always("new"), run -> {
            Row row = run.row("old");
            run.first().transaction(Ending.COMMIT, () -> {
                row.write("new");
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void afterCommit() {
                        run.first().cache(cache).put(row.id(), "new");
                    }
                });
            });
            run.see(() -> run.second().cached(cache, row.id()));
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"shops", "orders"})
    void aPutAfterAnEarlierMissAndAnotherNodesEvictionIsAHit(String cache) {
        ORDINARY.check(always("miss", "put"), run -> {
            long id = run.row("any").id();
            run.see(() -> run.first().cached(cache, id));
            run.second().cache(cache).evict(id);
            run.first().cache(cache).put(id, "put");
            run.see(() -> run.second().cached(cache, id));
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"shops", "orders"})
    void aPutOfALibrarysClassIsAHit(String cache) {
        ORDINARY.check(always(true), run -> {
            long id = run.row("any").id();
            run.first().cache(cache).put(id, new SimpleGrantedAuthority("CLERK"));
            run.see(() ->
                    new SimpleGrantedAuthority("CLERK").equals(run.second().cached(cache, id)));
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"shops", "orders"})
    void aPutOfNullValueIsAHitOnNull(String cache) {
        ORDINARY.check(always(null, -1), run -> {
            long id = run.row("any").id();
            run.first().cache(cache).put(id, NullValue.INSTANCE);
            run.see(() -> run.second().cached(cache, id));
            run.see(() -> run.second().redis().getExpire(cache + "::" + id));
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"shops", "orders"})
    void oneOfTwoCallersWinsPutIfAbsentAndEvictIfPresent(String cache) {
        ORDINARY.check(always(Set.of(1L), Set.of(1L)), run -> {
            long id = run.row("any").id();
            Set<Long> putters = new TreeSet<>();
            Set<Long> evicters = new TreeSet<>();
            for (int round = 0; round < 30; round++) {
                putters.add(winners(run, node -> node.cache(cache).putIfAbsent(id, "mine") == null));
                evicters.add(winners(run, node -> node.cache(cache).evictIfPresent(id)));
            }
            run.see(() -> putters);
            run.see(() -> evicters);
        });
    }

    private static long winners(Run run, Function<Node, Boolean> attempt) {
        CyclicBarrier together = new CyclicBarrier(2);
        List<CompletableFuture<Boolean>> attempts = Stream.of(run.first(), run.second())
                .map(node -> inBackground(() -> {
                    together.await();
                    return attempt.apply(node);
                }))
                .toList();
        return attempts.stream().filter(Threads::resultOf).count();
    }
}
