package io.cacheguard.application;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import io.cacheguard.domain.Answer;
import io.cacheguard.domain.AsyncLoader;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.lock.LockProvider;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class HeadStartTest {

    private static final Duration HEAD_START = Duration.ofSeconds(4);

    @AutoClose
    private final Cluster cluster = clusterWithHeadStarts();

    private final Cluster.Member a = cluster.node();
    private final Cluster.Member b = cluster.node();
    private final Guard<Integer, String> onA = a.rows();
    private final Guard<Integer, String> onB = b.rows();
    private final CompletableFuture<Optional<String>> slowLoad = new CompletableFuture<>();

    @Test
    void aQuickLoadAmongManyTakesOneClaimAndOneFill() {
        IntStream.range(10, 20).forEach(onA::get);
        a.store.calls.clear();

        assertThat(onA.get(1)).contains("old");

        assertThat(a.store.calls).filteredOn(call -> !call.equals("node")).containsExactly("claim", "fill");
        assertThat(a.locks.calls).doesNotContain("tryLock");
    }

    @Test
    void aSlowLoadTakesTheLockAndIsStillTheOnlyOne() {
        beginSlowLoad();
        CompletableFuture<Answer<String>> waiter = onB.answerAsync(1);
        cluster.clock.advance(HEAD_START.multipliedBy(3));
        assertThat(a.locks.calls).containsOnlyOnce("tryLock");

        slowLoad.complete(Optional.of("slow"));
        cluster.settle();

        assertThat(waiter).isCompletedWithValue(new Answer<>(Optional.of("slow"), Source.SHARED_LOAD));
        assertThat(cluster.loads).hasValue(0);
    }

    @Test
    void aNodeThatNeverGetsItsLockHoldsOthersUpOnlyForItsHeadStart() {
        a.locks.set(Faults.Mode.HANG, "tryLock");
        beginSlowLoad();

        assertThat(cluster.timeUntil(onB.answerAsync(1)))
                .isBetween(HEAD_START.minusMillis(10), HEAD_START.plusMillis(400));
    }

    @Test
    void nobodyWaitsBehindALoadThatAWriteHasCancelled() {
        beginSlowLoad();
        onB.invalidate(1);
        assertThat(cluster.timeUntil(onB.answerAsync(1))).isLessThan(Duration.ofMillis(50));
    }

    @Test
    void nobodyWaitsBehindALoadThatAClearHasCancelled() {
        beginSlowLoad();
        onB.clear();
        assertThat(cluster.timeUntil(onB.answerAsync(1))).isLessThan(Duration.ofMillis(50));
    }

    @Test
    void nobodyWaitsForANodeThatHasClosed() {
        beginSlowLoad();
        CompletableFuture<Answer<String>> waiter = onB.answerAsync(1);
        a.guards.close();
        assertThat(cluster.timeUntil(waiter)).isLessThan(Duration.ofMillis(50));
    }

    @Test
    void nobodyWaitsForAClaimWhoseReplyCameTooLate() {
        a.store.set(Faults.Mode.DELAY_REPLY, "claim");
        cluster.timeUntil(onA.answerAsync(1));
        a.store.heal();

        assertThat(cluster.timeUntil(onB.answerAsync(1))).isLessThan(Duration.ofMillis(50));
    }

    private void beginSlowLoad() {
        CompletableFuture<?> read = onA.answerAsync(1, (AsyncLoader<Integer, String>) key -> slowLoad);
        cluster.settle();
        assertThat(read).isNotDone();
    }

    private static Cluster clusterWithHeadStarts() {
        Cluster cluster = new Cluster();
        cluster.lockProvider = Reflection.newProxy(
                LockProvider.class,
                (proxy, method, args) ->
                        method.getName().equals("headStart") ? HEAD_START : method.invoke(cluster.world.locks, args));
        return cluster;
    }
}
