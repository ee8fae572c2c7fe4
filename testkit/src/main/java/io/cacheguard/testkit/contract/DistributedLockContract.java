package io.cacheguard.testkit.contract;

import static io.cacheguard.testkit.contract.Contracts.done;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.lock.HeldLock;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.testkit.server.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;

/** What a {@link LockProvider} with a remote backend must do besides. */
public abstract class DistributedLockContract extends LockProviderContract {

    /** The hold time to open providers with. The backend must accept one so short. */
    protected static final Duration HOLD_TIME = Duration.ofMillis(1500);

    private static final Duration ABOUT_ONE_HOLD_TIME = HOLD_TIME.multipliedBy(2);
    private static final Duration RECOVERY = Duration.ofSeconds(20);

    /** Returns the backend's port on 127.0.0.1. */
    protected abstract int port();

    /** Returns a provider with {@link #HOLD_TIME} for the backend at that port: ready for use, if the backend is up. */
    protected abstract LockProvider open(String namespace, int port);

    /** Returns a provider that waits long for a silent backend, if that depends on its hold time. */
    protected LockProvider openPatient(int port) {
        return open(namespace, port);
    }

    @Override
    protected final LockProvider open(String namespace) {
        return open(namespace, port());
    }

    @Test
    void aLockIsRenewedForSeveralHoldTimes() {
        LockProvider b = node();
        HeldLock lock = tryLock(node(), "k").orElseThrow();

        await().during(HOLD_TIME.multipliedBy(3)).until(() -> tryLock(b, "k").isEmpty());

        assertThat(lock.lost().toCompletableFuture()).isNotDone();
    }

    @Test
    void aHolderThatIsCutOffLosesItsLockAndCannotReleaseTheNextHolders() {
        try (FaultProxy link = FaultProxy.to(port())) {
            LockProvider a = nodeBehind(link);
            LockProvider b = node();
            HeldLock lock = tryLock(a, "k").orElseThrow();

            link.stall();
            await().atMost(ABOUT_ONE_HOLD_TIME).until(() -> tryLock(b, "k").isPresent());
            assertThat(lock.lost()).succeedsWithin(HOLD_TIME);

            link.resume();
            awaitWorking(a);
            done(lock.release().exceptionally(lapsed -> null));
            assertThat(tryLock(node(), "k")).isEmpty();
        }
    }

    @Test
    void aTryWhoseReplyIsLostEitherWinsOrLeavesNoLockBehind() {
        try (FaultProxy link = FaultProxy.to(port())) {
            LockProvider a = nodeBehind(link);
            LockProvider b = node();
            done(tryLock(a, "k").orElseThrow().release());
            long atRest = footprint(namespace);

            link.stallReplies();
            CompletionStage<Map<String, HeldLock>> attempt = a.tryLock(List.of("k"));
            // A backend that needs several round trips for a try shows nothing yet; its try is cut short all the same.
            await().pollInterval(Duration.ofMillis(10))
                    .until(() -> footprint(namespace) > atRest || link.heldBytes() > 0);
            link.cutConnections();
            link.resume();

            done(attempt.handle((locks, failure) -> {
                if (failure == null) {
                    assertThat(locks).as("a try does not lose to itself").containsOnlyKeys("k");
                    locks.values().forEach(HeldLock::release);
                }
                return null;
            }));
            await().atMost(ABOUT_ONE_HOLD_TIME).until(() -> tryLock(b, "k").isPresent());
        }
    }

    @Test
    void aBackendThatIsDownAtTheStartFailsTriesUntilItAppears() {
        try (FaultProxy link = FaultProxy.to(port())) {
            link.refuse();
            LockProvider a = nodeBehind(link);

            assertThatThrownBy(() -> tryLock(a, "k")).hasCauseInstanceOf(BackendException.class);

            link.resume();
            awaitWorking(a);
        }
    }

    @Test
    void closingFreesTheLocksAndLeavesNoThread() {
        LockProvider b = node();
        awaitWorking(b);
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        LockProvider a = node();
        assertThat(tryLock(a, "k")).isPresent();

        a.close();
        a.close();

        assertThatThrownBy(() -> tryLock(a, "other")).hasCauseInstanceOf(BackendException.class);
        await().atMost(ABOUT_ONE_HOLD_TIME).until(() -> tryLock(b, "k").isPresent());
        b.close();
        await().pollInSameThread()
                .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                        .filteredOn(thread -> !thread.getName()
                                .matches("ForkJoinPool.*|CompletableFutureDelayScheduler|awaitility.*"))
                        .isSubsetOf(before));
    }

    @Test
    void closingDoesNotWaitForAServerThatDoesNotAnswer() {
        try (FaultProxy link = FaultProxy.to(port())) {
            LockProvider a = closedAfterTest(openPatient(link.port()));
            HeldLock lock = tryLock(a, "k").orElseThrow();
            link.stall();

            assertTimeout(Duration.ofSeconds(4), a::close);

            assertThat(lock.lost()).isCompleted();
        }
    }

    private LockProvider nodeBehind(FaultProxy link) {
        return closedAfterTest(open(namespace, link.port()));
    }

    private static void awaitWorking(LockProvider provider) {
        await().atMost(RECOVERY)
                .ignoreExceptions()
                .until(() -> tryLock(provider, UUID.randomUUID().toString()).isPresent());
    }
}
