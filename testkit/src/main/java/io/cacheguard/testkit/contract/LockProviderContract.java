package io.cacheguard.testkit.contract;

import static io.cacheguard.testkit.contract.Contracts.AWKWARD_TEXTS;
import static io.cacheguard.testkit.contract.Contracts.done;
import static io.cacheguard.testkit.contract.Contracts.freshNamespace;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheguard.domain.lock.HeldLock;
import io.cacheguard.domain.lock.LockProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What every {@link LockProvider} must do. */
public abstract class LockProviderContract {

    private final List<LockProvider> opened = new ArrayList<>();

    /** The namespace of this test's nodes. */
    protected final String namespace = freshNamespace();

    /** Returns a provider that is ready for use and contends with all others of the namespace. */
    protected abstract LockProvider open(String namespace);

    /** Counts what the backend holds for the namespace: keys, nodes or map entries. */
    protected abstract long footprint(String namespace);

    /** Returns the {@link #footprint} that may remain when no lock is held, however many were. */
    protected long restingFootprint() {
        return 0;
    }

    /** Opens a provider in this test's namespace, and closes it after the test. */
    protected final LockProvider node() {
        return closedAfterTest(open(namespace));
    }

    protected final LockProvider closedAfterTest(LockProvider provider) {
        opened.add(provider);
        return provider;
    }

    protected static Optional<HeldLock> tryLock(LockProvider provider, String name) {
        return Optional.ofNullable(done(provider.tryLock(List.of(name))).get(name));
    }

    @AfterEach
    void closeProviders() {
        opened.forEach(LockProvider::close);
    }

    @Test
    void aLockHasOneHolderUntilItIsReleased() {
        LockProvider b = node();
        HeldLock lock = tryLock(node(), "k").orElseThrow();
        assertThat(tryLock(b, "k")).isEmpty();

        done(lock.release());

        assertThat(tryLock(b, "k")).isPresent();
        assertThat(lock.lost().toCompletableFuture()).isNotDone();
    }

    @Test
    void aLockIsNotReentrant() {
        LockProvider a = node();
        assertThat(tryLock(a, "k")).isPresent();
        assertThat(tryLock(a, "k")).isEmpty();
    }

    @Test
    void aFailedTryLeavesTheHolderAlone() {
        LockProvider b = node();
        assertThat(tryLock(node(), "k")).isPresent();

        assertThat(tryLock(b, "k")).isEmpty();

        assertThat(tryLock(b, "k")).isEmpty();
        assertThat(tryLock(node(), "k")).isEmpty();
    }

    @Test
    void anyThreadMayRelease() {
        LockProvider a = node();
        HeldLock lock = tryLock(a, "k").orElseThrow();

        done(CompletableFuture.supplyAsync(lock::release).thenCompose(released -> released));

        assertThat(tryLock(a, "k")).isPresent();
    }

    @Test
    void aSecondReleaseLeavesTheNextHolderAlone() {
        LockProvider a = node();
        HeldLock first = tryLock(a, "k").orElseThrow();
        done(first.release());
        assertThat(tryLock(a, "k")).isPresent();

        done(first.release());

        assertThat(tryLock(node(), "k")).isEmpty();
    }

    @Test
    void anInterruptedThreadGetsAndReleasesOnlyItsOwnLocks() {
        LockProvider b = node();
        assertThat(tryLock(node(), "taken")).isPresent();

        Thread.currentThread().interrupt();
        Map<String, HeldLock> got = done(b.tryLock(List.of("taken", "free")));
        got.values().forEach(lock -> done(lock.release()));

        assertThat(Thread.interrupted()).isTrue();
        assertThat(got).containsOnlyKeys("free");
        assertThat(done(b.tryLock(List.of("taken", "free")))).containsOnlyKeys("free");
    }

    @Test
    void aBatchGetsTheNamesThatAreFree() {
        assertThat(tryLock(node(), "b")).isPresent();

        assertThat(done(node().tryLock(List.of("a", "b", "c")))).containsOnlyKeys("a", "c");
    }

    @Test
    void anEmptyBatchGetsNothing() {
        assertThat(done(node().tryLock(List.of()))).isEmpty();
    }

    @Test
    void awkwardNamesAreIndependentLocks() {
        LockProvider a = node();
        LockProvider b = node();
        for (String name : AWKWARD_TEXTS) {
            assertThat(tryLock(a, name)).as("first try of '%.20s'", name).isPresent();
        }
        assertThat(done(b.tryLock(AWKWARD_TEXTS))).isEmpty();
    }

    @Test
    void namespacesDoNotContend() {
        assertThat(tryLock(node(), "k")).isPresent();
        assertThat(tryLock(closedAfterTest(open(freshNamespace())), "k")).isPresent();
    }

    @Test
    void ofManySimultaneousTriesExactlyOneWins() {
        List<LockProvider> nodes = List.of(node(), node(), node());
        for (int round = 0; round < 20; round++) {
            List<String> name = List.of("k" + round);
            List<CompletionStage<Map<String, HeldLock>>> tries = IntStream.range(0, 12)
                    .parallel()
                    .mapToObj(i -> nodes.get(i % nodes.size()).tryLock(name))
                    .toList();

            assertThat(tries.stream().mapToInt(attempt -> done(attempt).size()).sum())
                    .isEqualTo(1);
        }
    }

    @Test
    void nothingPilesUpHoweverManyNamesWereLocked() {
        LockProvider a = node();
        for (int batch = 0; batch < 30; batch++) {
            String prefix = batch + "-";
            Map<String, HeldLock> locks = done(
                    a.tryLock(IntStream.range(0, 100).mapToObj(i -> prefix + i).toList()));
            assertThat(locks).hasSize(100);
            assertThat(footprint(namespace)).isGreaterThanOrEqualTo(100);
            locks.values().stream().map(HeldLock::release).toList().forEach(Contracts::done);
        }
        assertThat(restingFootprint()).isLessThan(1500);
        await().untilAsserted(() -> assertThat(footprint(namespace)).isLessThanOrEqualTo(restingFootprint()));
    }
}
