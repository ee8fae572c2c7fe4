package io.cacheguard.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.adapters.redis.RedisStore;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.testkit.server.FaultProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** What holds besides when the store is Redis and the lock has a server too. */
abstract class DistributedLoadingContract extends LoadingContract {

    final String namespace = "test-" + UUID.randomUUID();

    abstract Servers servers();

    /** Returns the port of the lock's server. */
    abstract int lockPort();

    /** Opens the adapters of a node that reaches the lock's server through the given port. */
    abstract Adapters adapters(Duration holdTime, int lockPort);

    @Override
    final Adapters adapters(Duration holdTime) {
        return adapters(holdTime, lockPort());
    }

    @Override
    int locksHeld() {
        return servers().locks(namespace).size();
    }

    @Override
    final void awaitNothingLeft() {
        super.awaitNothingLeft();
        Patience.soon()
                .untilAsserted(() -> assertThat(servers().tickets(namespace)).isEmpty());
    }

    @Test
    void aLoadHasOneLockAndOneTicketWhileItRunsAndNoneAfterwards() {
        StalledRead read = stalledRead(node(), KEY);

        Patience.soon().untilAsserted(() -> assertThat(locksHeld()).isOne());
        assertThat(servers().tickets(namespace)).hasSize(1);

        read.finish();
        awaitNothingLeft();
    }

    @Test
    void aNodeThatLosesItsLockConnectionMidLoadIsReplacedAndCannotOverwriteANewerRow() {
        try (FaultProxy link = FaultProxy.to(lockPort())) {
            Node cutOff = node(adapters(SHORT_HOLD_TIME, link.port()));
            Node other = node();
            String oldRow = origin.row(KEY);
            StalledRead slow = stalledRead(cutOff, KEY);
            Patience.soon().until(() -> locksHeld() == 1);

            link.refuse();
            cutOff.awaitEvent(CacheEvent.LockLost.class);
            assertThat(Call.start(() -> other.read(KEY)).result()).isEqualTo(oldRow);
            String newRow = write(other, KEY);
            assertThat(other.read(KEY)).isEqualTo(newRow);
            link.resume();
            cutOff.awaitCaching();

            assertThat(slow.finish()).isEqualTo(oldRow);
            cutOff.awaitEvent(CacheEvent.FillRefused.class);
            assertThat(cutOff.readCached(KEY)).isEqualTo(newRow);
            assertThat(other.readCached(KEY)).isEqualTo(newRow);
        }
    }

    @Test
    void readsGoOnWhileRedisIsDead() {
        assertReadsOutlast(servers().redis()::kill, servers().redis()::restart);
    }

    @Test
    void readsGoOnWhileRedisIsFrozen() {
        assertReadsOutlast(servers().redis()::freeze, servers().redis()::thaw);
    }

    @Test
    void aNodeThatStartsWhileRedisIsDeadServesAndLaterJoinsIn() {
        assertStartsDuring(servers().redis()::kill, servers().redis()::restart);
    }

    final RedisStore store(int port) {
        return RedisStore.connect("redis://127.0.0.1:" + port, namespace);
    }

    /** Checks that a node that is started during the outage answers, and that it locks and caches after it. */
    final void assertStartsDuring(Runnable outage, Runnable repair) {
        Node node;
        outage.run();
        try {
            node = node();
            assertThat(node.read(KEY)).isEqualTo(origin.row(KEY));
        } finally {
            repair.run();
        }

        node.awaitCaching();
        // Loads that began before the lock backend was back go on without a lock, so new ones are begun until one has
        // it.
        List<StalledRead> reads = new ArrayList<>();
        Patience.soon().pollInterval(Duration.ofMillis(500)).until(() -> {
            reads.add(stalledRead(node, UUID.randomUUID().toString()));
            return locksHeld() > 0;
        });
        reads.forEach(StalledRead::finish);
    }

    /** Checks that a node answers, one load at a time, during the outage, and caches again after it. */
    final void assertReadsOutlast(Runnable outage, Runnable repair) {
        Node node = node();
        node.awaitCaching();

        outage.run();
        try {
            StalledRead first = stalledRead(node, KEY);
            List<Call<String>> others = waiters(node, KEY);
            assertThat(origin.loads(KEY)).as("loads at a time").isOne();

            assertThat(first.finish()).isEqualTo(origin.row(KEY));
            assertThat(Call.results(others)).containsOnly(origin.row(KEY));
        } finally {
            repair.run();
        }

        node.awaitCaching();
        assertThat(node.read("later")).isEqualTo(origin.row("later"));
        assertThat(node.readCached("later")).isEqualTo(origin.row("later"));
    }
}
