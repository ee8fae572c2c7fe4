package io.cacheguard.application;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.WaitAbortedException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each test begins with a load of one key under way, and a second caller waiting for it. */
final class WaitingTest {

    private static final Duration MAX_WAIT = Duration.ofSeconds(5);

    @AutoClose
    private final LocalNode node = new LocalNode();

    private final CountDownLatch loading = new CountDownLatch(1);
    private final CountDownLatch finish = new CountDownLatch(1);
    private final CacheGuard<Long, String> shops = node.shops()
            .maxWait(MAX_WAIT)
            .build(id -> {
                loading.countDown();
                finish.await();
                return node.load(id);
            });

    private final AtomicBoolean waiterLeftInterrupted = new AtomicBoolean();
    private final FutureTask<Answer<String>> leader = new FutureTask<>(() -> shops.answer(1L));
    private final FutureTask<Answer<String>> waiter = new FutureTask<>(() -> {
        try {
            return shops.answer(1L);
        } finally {
            waiterLeftInterrupted.set(Thread.currentThread().isInterrupted());
        }
    });
    private final Thread waiterThread = new Thread(waiter);

    @BeforeEach
    void startBoth() throws InterruptedException {
        new Thread(leader).start();
        loading.await();
        waiterThread.start();
        await().until(() -> waiterThread.getState() == Thread.State.WAITING);
    }

    @AfterEach
    void letTheLoadEnd() {
        finish.countDown();
    }

    @Test
    void theWaiterSharesALoadThatEndsJustInTime() throws Exception {
        node.clock.advance(MAX_WAIT.minusMillis(1));

        assertTheLoadEndsWell();
        assertThat(waiter.get()).isEqualTo(new Answer<>(Optional.of("shop 1"), Source.SHARED_LOAD));
    }

    @Test
    void theWaiterGivesUpAfterMaxWait() throws Exception {
        node.clock.advance(MAX_WAIT);

        assertTheWaiterAborts(WaitAbortedException.Reason.TIMED_OUT);
        assertTheLoadEndsWell();
    }

    @Test
    void anInterruptedWaiterGivesUpAndKeepsItsFlag() throws Exception {
        waiterThread.interrupt();

        assertTheWaiterAborts(WaitAbortedException.Reason.INTERRUPTED);
        assertThat(waiterLeftInterrupted).isTrue();
        assertTheLoadEndsWell();
    }

    private void assertTheWaiterAborts(WaitAbortedException.Reason reason) {
        assertThatThrownBy(() -> waiter.get(30, TimeUnit.SECONDS))
                .cause()
                .isInstanceOfSatisfying(
                        WaitAbortedException.class,
                        aborted -> assertThat(aborted.reason()).isEqualTo(reason));
    }

    private void assertTheLoadEndsWell() throws Exception {
        finish.countDown();
        assertThat(leader.get()).isEqualTo(new Answer<>(Optional.of("shop 1"), Source.ORIGIN));
        assertThat(shops.get(1L)).contains("shop 1");
        assertThat(node.loads).containsExactly(1L);
    }
}
