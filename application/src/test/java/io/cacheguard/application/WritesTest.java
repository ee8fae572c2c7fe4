package io.cacheguard.application;

import static io.cacheguard.application.Cluster.LEASE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.transaction.Snapshot;
import io.cacheguard.domain.transaction.Transaction;
import io.cacheguard.domain.transaction.Transactions;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WritesTest {

    private static final List<Integer> KEY = List.of(1);

    @AutoClose
    private final Cluster cluster = new Cluster();

    private final Cluster.Member a = cluster.node();
    private final Cluster.Member b = cluster.node();

    @Test
    void aNodeAcknowledgesEvenForACacheThatItHasNotDefined() {
        assertThat(a.rows().beginWrite().invalidateAll(KEY)).isCompleted();
    }

    @ParameterizedTest
    @EnumSource
    void aNodeThatIsCutOffDelaysWritersByOneLeaseOnce(Faults.Mode cut) {
        Guard<Integer, String> rows = a.rows();
        cluster.clock.advance(LEASE.dividedBy(5));
        b.store.set(cut);

        assertThat(cluster.timeUntil(rows.beginWrite().invalidateAll(KEY))).isBetween(LEASE.dividedBy(2), LEASE);
        cluster.clock.advance(LEASE.dividedBy(4));

        for (int i = 0; i < 30; i++) {
            assertThat(rows.beginWrite().invalidateAll(KEY)).isCompleted();
            cluster.clock.advance(LEASE.dividedBy(10));
        }
        assertThat(a.count(CacheEvent.AcknowledgementMissed.class)).isOne();
    }

    @Test
    void aLostMessageIsMadeUpForByTheNextRenewals() {
        b.store.set(Faults.Mode.FAIL, "announced", "acknowledge");

        assertThat(cluster.timeUntil(a.rows().beginWrite().invalidateAll(KEY)))
                .isPositive()
                .isLessThan(LEASE);
        assertThat(a.count(CacheEvent.AcknowledgementMissed.class)).isZero();
    }

    @Test
    void aNodeThatHasClosedDelaysNobody() {
        b.guards.close();
        assertThat(a.rows().beginWrite().invalidateAll(KEY)).isCompleted();
    }

    @Test
    void aCacheMayOptOutOfWaitingAndStillReadsItsOwnWrite() {
        Guard<Integer, String> rows = a.rows(definition -> definition.awaitAcknowledgements(false));
        rows.get(1);
        b.store.set(Faults.Mode.HANG);
        cluster.table.put(1, "new");

        assertThat(rows.beginWrite().invalidateAll(KEY)).isCompleted();
        assertThat(rows.get(1)).contains("new");
    }

    @Test
    void aClearReachesEveryNodeInOneCallAndSparesOtherCaches() {
        CacheGuard<Integer, String> rows = b.rows();
        CacheGuard<Integer, String> others =
                b.guards.define("others", Integer.class, String.class).build(cluster::load);
        List<Integer> keys = IntStream.range(0, 500).boxed().toList();
        rows.getAll(keys);
        others.get(1);
        cluster.table.put(1, "new");
        CacheGuard<Integer, String> writer = a.rows();
        a.store.calls.clear();

        writer.clear();

        assertThat(a.store.calls).containsOnlyOnce("announce").doesNotContain("revoke", "mark", "read");
        assertThat(rows.get(1)).contains("new");
        assertThat(keys.subList(2, 500)).allMatch(key -> rows.answer(key).source() == Source.ORIGIN);
        assertThat(others.answer(1).source()).isEqualTo(Source.NEAR);
    }

    @Test
    void aLoadFromBeforeAClearLeavesTheTicketToTheNextLoad() {
        CacheGuard<Integer, String> writer = b.rows();
        CacheGuard<Integer, String> rows = a.rows();

        rows.get(1, key -> {
            writer.clear();
            return Optional.of("old");
        });

        assertThat(a.store.calls).doesNotContain("fill", "abandon");
    }

    @Test
    void aWriteStillReachesTheOthersAfterItsNodeHasClosed() {
        CacheGuard<Integer, String> reader = b.rows();
        reader.get(1);
        cluster.table.put(1, "new");
        try (CacheGuards closed =
                CacheGuards.builder(cluster.world.store, cluster.world.locks).build()) {
            CacheGuard<Integer, String> writer =
                    closed.define("rows", Integer.class, String.class).build(cluster::load);
            closed.close();

            writer.invalidate(1);
        }

        assertThat(reader.get(1)).contains("new");
    }

    @Test
    void whatOneLoadOfABatchLeavesInAPersistenceContextIsNotTakenForNewByTheNext() {
        CacheGuard<Integer, String> writer = b.rows();
        Map<Integer, String> context = new HashMap<>();
        Transactions openInView = new Transactions() {
            @Override
            public Optional<Transaction> current() {
                return Optional.empty();
            }

            @Override
            public Snapshot snapshot() {
                return context.isEmpty() ? Snapshot.NONE : new Snapshot(Optional.of(Duration.ofMillis(2)), false);
            }
        };
        try (CacheGuards guards = CacheGuards.builder(cluster.world.store, cluster.world.locks)
                .time(cluster.clock, cluster.clock)
                .transactions(openInView)
                .build()) {
            guards.define("rows", Integer.class, String.class)
                    .build(key -> {
                        if (context.isEmpty()) {
                            context.putAll(cluster.table);
                            cluster.settle();
                            cluster.table.put(1, "new");
                            writer.invalidate(1);
                            cluster.settle();
                        }
                        return Optional.of(context.get(key));
                    })
                    .getAll(List.of(2, 1));
        }

        assertThat(writer.get(1)).contains("new");
    }

    @Test
    void aRevocationThatFailsWhileTheRosterAnswersClearsTheCache() {
        CacheGuard<Integer, String> reader = b.rows();
        reader.get(1);
        cluster.table.put(1, "new");
        a.store.set(Faults.Mode.FAIL, "revoke");

        a.rows().invalidate(1);

        assertThat(reader.get(1)).contains("new");
    }

    @Test
    void aWriteLeavesItsValueCached() {
        a.rows().write(1, () -> "new");

        assertThat(b.rows().answer(1)).isEqualTo(new Answer<>(Optional.of("new"), Source.STORE));
    }

    @Test
    void ofTwoOverlappingWritesTheOlderValueIsNeverLeftCached() {
        CacheGuard<Integer, String> fast = b.rows();

        a.rows().write(1, () -> {
            cluster.clock.advance(Duration.ofMillis(1));
            cluster.table.put(1, fast.write(1, () -> "newer"));
            cluster.clock.advance(Duration.ofMillis(1));
            return "older";
        });

        assertThat(fast.get(1)).contains("newer");
    }

    @Test
    void aPutWhoseStartIsUnknownOnlyInvalidates() {
        CacheGuard<Integer, String> rows = a.rows();
        rows.get(1);
        cluster.table.put(1, "new");

        rows.put(1, "unproven");

        assertThat(rows.get(1)).contains("new");
    }

    @Test
    void aWriteThatThrowsStillInvalidates() {
        CacheGuard<Integer, String> rows = a.rows();
        rows.get(1);
        RuntimeException failure = new IllegalStateException("timed out after the commit");

        assertThatThrownBy(() -> rows.write(1, () -> {
                    cluster.table.put(1, "new");
                    throw failure;
                }))
                .isSameAs(failure);

        assertThat(rows.get(1)).contains("new");
    }

    @Test
    void withinTheReplicaLagNothingIsCachedAndTheLoaderIsTold() {
        Duration lag = Duration.ofSeconds(5);
        CacheGuard<Integer, String> rows = b.rows(definition -> definition.replicaLag(lag));
        Loader<Integer, String> routing = key -> Optional.of(CacheGuards.justWritten() ? "primary" : "replica");
        cluster.clock.advance(lag.plusMillis(1));

        a.rows().invalidate(1);

        assertThat(rows.get(2, routing)).contains("replica");
        cluster.clock.advance(lag.minusMillis(1));
        assertThat(List.of(rows.answer(1, routing), rows.answer(1, routing)))
                .containsOnly(new Answer<>(Optional.of("primary"), Source.ORIGIN));
        cluster.clock.advance(Duration.ofMillis(2));
        assertThat(rows.get(1, routing)).contains("replica");
        assertThat(rows.answer(1).source()).isEqualTo(Source.NEAR);
        assertThat(CacheGuards.justWritten()).isFalse();
    }

    @Test
    void aWriteThatCannotBeDeliveredIsRetriedAndItsOwnNodeKnowsMeanwhile() {
        CacheGuard<Integer, String> writer = a.rows();
        CacheGuard<Integer, String> reader = b.rows();
        writer.get(1);
        reader.get(1);
        cluster.table.put(1, "new");
        a.store.set(Faults.Mode.FAIL, "mark");

        writer.invalidate(1);

        assertThat(writer.get(1)).contains("new");
        a.store.heal();
        cluster.clock.advance(LEASE.dividedBy(4));
        assertThat(reader.get(1)).contains("new");
        assertThat(writer.answer(1).source()).isEqualTo(Source.STORE);
    }

    @Test
    void moreUndeliveredKeysThanMemoryIsSpentOnBecomeAClear() {
        CacheGuard<Integer, String> writer = a.rows();
        CacheGuard<Integer, String> reader = b.rows();
        reader.get(2);
        a.store.set(Faults.Mode.FAIL, "mark");
        for (int batch = 1; batch <= 20; batch++) {
            writer.invalidateAll(IntStream.range(batch * 10_000, (batch + 1) * 10_000)
                    .boxed()
                    .toList());
        }

        cluster.clock.advance(LEASE.dividedBy(4));

        assertThat(reader.answer(2).source()).isEqualTo(Source.ORIGIN);
    }

    @Test
    void anOutageIsReportedOnceAndItsEndOnce() {
        CacheGuard<Integer, String> rows = a.rows();
        a.store.set(Faults.Mode.HANG);
        cluster.clock.advance(LEASE.multipliedBy(2));

        for (int i = 0; i < 10; i++) {
            assertThat(rows.answer(1).source()).isEqualTo(Source.ORIGIN);
            cluster.clock.advance(LEASE);
        }
        a.store.heal();
        cluster.clock.advance(LEASE.multipliedBy(2));

        rows.get(1);
        assertThat(rows.answer(1).source()).isEqualTo(Source.NEAR);
        assertThat(List.of(a.count(CacheEvent.OutageBegan.class), a.count(CacheEvent.OutageEnded.class)))
                .containsOnly(1L);
    }

    @Test
    void aStoreThatKeepsFailingIsLeftAloneForAMoment() {
        CacheGuard<Integer, String> rows = a.rows();
        a.store.set(Faults.Mode.FAIL, "read");

        IntStream.range(0, 50).forEach(rows::get);

        assertThat(Collections.frequency(a.store.calls, "read")).isLessThan(10);
        a.store.heal();
        cluster.clock.advance(LEASE);
        rows.get(1);
        assertThat(rows.answer(1).source()).isEqualTo(Source.NEAR);
    }
}
