package io.cacheguard.application;

import static io.cacheguard.application.Cluster.LEASE;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.domain.Source;
import io.cacheguard.domain.outbox.Invalidation;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RelayTest {

    @AutoClose
    private final Cluster cluster = new Cluster();

    private final Cluster.Member a = cluster.nodeWithOutbox();
    private final Cluster.Member b = cluster.nodeWithOutbox();
    private final Guard<Integer, String> writing = a.rows();
    private final Guard<Integer, String> reader = b.rows();

    @BeforeEach
    void cacheAndChangeARow() {
        reader.getAll(List.of(1, 2));
        cluster.table.put(1, "new");
    }

    @Test
    void aRowThatItsWriterLeftIsDeliveredAndRemoved() {
        leaveRows(1);

        cluster.clock.advance(LEASE.multipliedBy(3).dividedBy(4));

        assertThat(reader.get(1)).contains("new");
        assertThat(reader.answer(2).source()).isEqualTo(Source.NEAR);
        assertThat(rows()).isZero();
    }

    @Test
    void aWriterThatIsCutOffWaitsUntilAnotherNodeHasDelivered() {
        a.store.set(Faults.Mode.FAIL);

        assertThat(cluster.timeUntil(writing.beginWrite().invalidateAll(List.of(1))))
                .isPositive()
                .isLessThan(LEASE.multipliedBy(2));

        assertThat(reader.get(1)).contains("new");
    }

    @Test
    void inAFullOutageWritesDoNotWaitAndNothingOldComesBack() {
        outage(Faults.Mode.HANG);

        assertThat(writing.beginWrite().invalidateAll(List.of(1))).isCompleted();

        b.store.heal();
        for (int step = 0; step < 200; step++) {
            assertThat(reader.get(1)).contains("new");
            cluster.clock.advance(Duration.ofMillis(10));
        }
        assertThat(reader.answer(1).source()).isEqualTo(Source.NEAR);
    }

    @ParameterizedTest
    @EnumSource
    void aDatabaseThatIsDownNeverStopsHits(Faults.Mode down) {
        b.outbox.set(down);

        for (int step = 0; step < 500; step++) {
            assertThat(reader.near.get(2)).isNotNull();
            cluster.clock.advance(Duration.ofMillis(10));
        }
    }

    @Test
    void anExcuseDoesNotOutlastAnOutageOfTheStore() {
        b.outbox.set(Faults.Mode.FAIL);
        cluster.clock.advance(LEASE);
        outage(Faults.Mode.FAIL);
        assertThat(writing.beginWrite().invalidateAll(List.of(1))).isCompleted();

        b.outbox.set(Faults.Mode.HANG);
        b.store.heal();
        cluster.clock.advance(LEASE.dividedBy(2));

        assertThat(reader.near.get(1)).isNull();
    }

    @Test
    void aHugeBacklogBecomesAClear() {
        leaveRows(5 * Relay.PAGE);

        cluster.clock.advance(LEASE.multipliedBy(2));

        assertThat(rows()).isZero();
        assertThat(reader.answer(2).source()).isEqualTo(Source.ORIGIN);
    }

    @Test
    void theOutboxStaysSmallWhileNobodyCanRelay() {
        outage(Faults.Mode.FAIL);
        leaveRows(5 * Relay.PAGE);

        cluster.clock.advance(LEASE);

        assertThat(rows()).isBetween(1, Relay.PAGE - 1);
        b.store.heal();
        cluster.clock.advance(LEASE);
        assertThat(reader.get(1)).contains("new");
    }

    private void outage(Faults.Mode mode) {
        Stream.of(a, b).forEach(node -> node.store.set(mode));
        cluster.clock.advance(LEASE.multipliedBy(2));
    }

    private void leaveRows(int count) {
        cluster.world.outbox.add(Collections.nCopies(count, new Invalidation("rows", List.of("1"))));
    }

    private int rows() {
        return cluster.world
                .outbox
                .pending(Integer.MAX_VALUE)
                .toCompletableFuture()
                .join()
                .size();
    }
}
