package io.cacheguard.application;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheguard.domain.AsyncLoader;
import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.admin.CacheAdmin;
import io.cacheguard.domain.admin.HotKey;
import io.cacheguard.domain.admin.Switches;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.roster.Member;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class OperatorTest {

    @AutoClose
    private final Cluster cluster = new Cluster();

    private final Cluster.Member a = cluster.node();
    private final Cluster.Member b = cluster.node();
    private final Guard<Integer, String> onA = a.rows();
    private final Guard<Integer, String> onB = b.rows();

    @Test
    void aKeyIsWarmedInspectedAndInvalidatedAsAPersonTypesIt() {
        assertThat(admin(a).inspect("1")).isEmpty();
        admin(a).warm(" 1 ");

        assertThat(admin(b).inspect("01")).singleElement().satisfies(entry -> {
            assertThat(entry.key()).isEqualTo("1");
            assertThat(entry.value()).contains("old");
            assertThat(entry.expiresIn()).isBetween(Duration.ofMinutes(26), Duration.ofMinutes(30));
        });
        cluster.table.put(1, "new");
        admin(b).invalidate("1 ");
        assertThat(onA.get(1)).contains("new");
    }

    @Test
    void whatCannotBeDoneIsRefusedWithTheReason() {
        assertThatThrownBy(() -> admin(a).warm("one")).hasMessageContaining("Integer");
        assertThatThrownBy(() -> admin(a).invalidate("one")).hasMessageContaining("Integer");
        assertThatThrownBy(() -> admin(a).rebuildFilter()).hasMessageContaining("no key filter");
        a.store.set(Faults.Mode.FAIL);
        assertThatThrownBy(() -> admin(a).inspect("1")).isInstanceOf(BackendException.class);
    }

    @Test
    void aBypassReachesEveryNodeAndThoseThatStartLater() {
        onB.get(1);
        admin(a).change(set -> new Switches(null, true, null));
        Guard<Integer, String> later = cluster.node().rows();

        assertThat(List.of(onA, onB, later, onB))
                .allMatch(rows -> rows.answer(1).source() == Source.ORIGIN);

        cluster.table.put(1, "new");
        onA.invalidate(1);
        admin(b).change(set -> Switches.NONE);
        assertThat(onB.get(1)).contains("new");
        assertThat(later.answer(1).source()).isEqualTo(Source.STORE);
    }

    @Test
    void switchesOutliveAFlushOfTheStore() {
        admin(a).change(set -> new Switches(0.5, null, 3));
        cluster.world.store.flush();
        cluster.clock.advance(Cluster.LEASE);

        Cluster.Member later = cluster.node();
        later.rows();

        assertThat(admin(later).status().inForce()).isEqualTo(new Switches(0.5, false, 3));
    }

    @Test
    void aRaisedLimitLetsWaitingLoadsRunAndALoweredOneHoldsThemBack() {
        admin(b).change(set -> new Switches(null, null, 1));
        Map<Integer, CompletableFuture<Optional<String>>> running = new HashMap<>();
        AsyncLoader<Integer, String> loader = key -> running.computeIfAbsent(key, _ -> new CompletableFuture<>());
        List<CompletableFuture<?>> reads = IntStream.range(0, 4)
                .<CompletableFuture<?>>mapToObj(key -> onA.answerAsync(key, loader))
                .toList();
        cluster.settle();
        assertThat(running).containsOnlyKeys(0);

        admin(b).change(set -> new Switches(null, null, 3));
        cluster.settle();
        assertThat(running).containsOnlyKeys(0, 1, 2);

        admin(b).change(set -> new Switches(null, null, 2));
        running.get(0).complete(Optional.empty());
        cluster.settle();
        assertThat(running).hasSize(3);

        running.get(1).complete(Optional.empty());
        cluster.settle();
        assertThat(running).hasSize(4);
        assertThat(reads.subList(0, 2)).allMatch(CompletableFuture::isDone);
    }

    @Test
    void theAuditFindsAndRepairsAWriteThatNobodyReported() {
        auditAHitAfter(() -> cluster.table.put(1, "new"));
        cluster.clock.advance(Cluster.LEASE.multipliedBy(4));

        assertThat(a.events).contains(new CacheEvent.Audited("rows", true));
        assertThat(admin(a).status().mismatches()).containsExactly("1");
        assertThat(onB.get(1)).contains("new");
    }

    @Test
    void theAuditCountsAHitThatIsRight() {
        auditAHitAfter(() -> {});
        assertThat(a.events).contains(new CacheEvent.Audited("rows", false));
    }

    @Test
    void aWriteWhoseInvalidationIsOnItsWayIsNoMismatch() {
        auditAHitAfter(() -> cluster.table.put(1, "new"));
        onB.invalidate(1);
        onB.get(1);
        cluster.clock.advance(Cluster.LEASE.multipliedBy(4));

        assertThat(cluster.loads).hasValue(4);
        assertThat(a.count(CacheEvent.Audited.class)).isZero();
    }

    @Test
    void aValueThatDiffersWithEachLoadIsNoMismatch() {
        auditAHitAfter(() -> cluster.table.put(1, "at noon"));
        cluster.table.put(1, "at one");
        cluster.clock.advance(Cluster.LEASE.multipliedBy(4));

        assertThat(cluster.loads).hasValue(3);
        assertThat(a.count(CacheEvent.Audited.class)).isZero();
    }

    @Test
    void theHottestKeysAreSampledWhileSomebodyAsks() {
        onA.get(3);
        assertThat(admin(a).hottest(5)).isEmpty();
        IntStream.range(0, 100_000).forEach(i -> onA.get(i % 4 == 0 ? 2 : 1));

        List<HotKey> hottest = admin(a).hottest(5);

        assertThat(hottest).extracting(HotKey::key).containsExactly("1", "2");
        assertThat(hottest.get(0).perSecond()).isBetween(55_000.0, 95_000.0);
    }

    @Test
    void aFilterIsRebuiltOnEveryNode() {
        List<CacheGuard<Integer, String>> filtered = Stream.of(a, b)
                .map(node -> node.guards
                        .define("filtered", Integer.class, String.class)
                        .keyFilter(keys -> cluster.table.keySet().forEach(keys))
                        .build(cluster::load))
                .toList();
        cluster.clock.advance(Duration.ofSeconds(2));
        cluster.table.put(7, "imported");

        a.guards.caches().get(1).rebuildFilter();
        cluster.settle();

        assertThat(b.guards.caches().get(1).status().filter())
                .hasValueSatisfying(filter -> assertThat(filter.keys()).isEqualTo(3));
        assertThat(filtered).allMatch(rows -> rows.get(7).isPresent());
    }

    @Test
    void aNodeListsThoseWhoseLeaseLasts() {
        cluster.clock.advance(Cluster.LEASE);
        assertThat(a.guards.status().members()).hasSize(2);

        b.store.set(Faults.Mode.FAIL);
        cluster.clock.advance(Cluster.LEASE.multipliedBy(2));

        assertThat(a.guards.status().members())
                .extracting(Member::node)
                .containsExactly(a.guards.status().node());
        assertThat(b.guards.status().trusted()).isFalse();
        assertThat(b.guards.status().members()).isEmpty();
    }

    private void auditAHitAfter(Runnable write) {
        onA.get(1);
        write.run();
        admin(b).change(set -> new Switches(1.0, null, null));
        assertThat(onA.get(1)).contains("old");
        admin(b).change(set -> Switches.NONE);
        cluster.settle();
    }

    private static CacheAdmin admin(Cluster.Member node) {
        return node.guards.caches().get(0);
    }
}
