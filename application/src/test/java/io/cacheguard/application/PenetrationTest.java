package io.cacheguard.application;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.KeySource;
import io.cacheguard.domain.Source;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PenetrationTest {

    private static final List<Integer> ABSENT =
            IntStream.range(1_000_000, 1_005_000).boxed().toList();

    @AutoClose
    private final Cluster cluster = new Cluster();

    private final Cluster.Member a = cluster.node();
    private final Cluster.Member b = cluster.node();
    private final KeySource<Integer> allKeys =
            keys -> List.copyOf(cluster.table.keySet()).forEach(keys);

    private CacheGuard<Integer, String> filtered(Cluster.Member node) {
        CacheGuard<Integer, String> rows = node.rows(definition -> definition.keyFilter(allKeys, 100, 0.01));
        cluster.settle();
        return rows;
    }

    @Test
    void absentKeysAreRefusedWithoutAskingAnybody() {
        CacheGuard<Integer, String> rows = filtered(a);

        assertMostlyRefused(rows);

        assertThat(cluster.loads).hasValueLessThan(ABSENT.size() / 50);
        assertThat(rows.get(1)).contains("old");
    }

    @Test
    void untilItIsBuiltAndWithoutALeaseNothingIsRefused() {
        CacheGuard<Integer, String> rows = a.rows(definition -> definition.keyFilter(allKeys));
        assertThat(refused(rows, ABSENT.subList(0, 100))).isZero();

        cluster.settle();
        a.store.set(Faults.Mode.FAIL);
        cluster.clock.advance(Cluster.LEASE);

        assertThat(refused(rows, ABSENT)).isZero();
    }

    @Test
    void keysWrittenOnOneNodeAreFoundAtOnceOnAllAndTheFilterGrows() {
        CacheGuard<Integer, String> writer = a.rows();
        CacheGuard<Integer, String> rows = filtered(b);

        for (int key = 10; key < 3000; key++) {
            cluster.table.put(key, "inserted");
            writer.invalidate(key);
            assertThat(rows.get(key)).contains("inserted");
            cluster.clock.advance(Duration.ofMillis(5));
        }

        assertMostlyRefused(rows);
    }

    @Test
    void aTableThatIsLargerThanExpectedGetsALargerFilter() {
        IntStream.range(10, 5000).forEach(key -> cluster.table.put(key, "row"));
        CacheGuard<Integer, String> rows = filtered(a);

        cluster.clock.advance(Duration.ofSeconds(2));

        assertMostlyRefused(rows);
    }

    @Test
    void aKeyThatIsWrittenDuringAScanIsNotMissed() {
        CacheGuard<Integer, String> writer = a.rows();
        List<Integer> inserted = IntStream.range(10, 100).boxed().toList();
        CacheGuard<Integer, String> rows = b.rows(definition -> definition.keyFilter(keys -> {
            allKeys.forEachKey(keys);
            inserted.forEach(key -> cluster.table.put(key, "inserted"));
            writer.invalidateAll(inserted);
        }));
        cluster.settle();

        assertThat(rows.getAll(inserted)).hasSameSizeAs(inserted);
        assertMostlyRefused(rows);
    }

    @Test
    void importedRowsAreFoundAfterAClearEvenIfItComesDuringAScan() {
        CacheGuard<Integer, String> writer = a.rows();
        List<Integer> imported = IntStream.range(10, 100).boxed().toList();
        CacheGuard<Integer, String> rows = b.rows(definition -> definition.keyFilter(keys -> {
            allKeys.forEachKey(keys);
            if (!cluster.table.containsKey(10)) {
                imported.forEach(key -> cluster.table.put(key, "imported"));
                writer.clear();
            }
        }));
        cluster.settle();
        assertThat(rows.getAll(imported.subList(0, 45))).hasSize(45);

        cluster.clock.advance(Duration.ofSeconds(2));

        assertThat(rows.getAll(imported)).hasSameSizeAs(imported);
        assertMostlyRefused(rows);
    }

    @Test
    void aRowInsertedBehindTheGuardsBackIsFoundAndBringsARebuild() {
        CacheGuard<Integer, String> rows = filtered(a);
        List<Integer> unannounced = IntStream.range(10, 60).boxed().toList();
        unannounced.forEach(key -> cluster.table.put(key, "unannounced"));

        assertThat(rows.get(10)).contains("unannounced");

        cluster.clock.advance(Duration.ofSeconds(2));
        assertThat(rows.getAll(unannounced)).hasSameSizeAs(unannounced);
    }

    @Test
    void aScanThatFailsIsTriedAgain() {
        AtomicInteger scans = new AtomicInteger();
        CacheGuard<Integer, String> rows = a.rows(definition -> definition.keyFilter(keys -> {
            if (scans.incrementAndGet() == 1) {
                throw new IOException("origin down");
            }
            allKeys.forEachKey(keys);
        }));

        cluster.clock.advance(Duration.ofSeconds(6));

        assertMostlyRefused(rows);
    }

    @Test
    void aFloodOfAbsencesEvictsNoValueAndFillsTheStoreOnlySoFar() {
        CacheGuard<Integer, String> rows = a.rows(
                definition -> definition.nearBytes(100_000).maxAbsences(50).absentTtl(Duration.ofMinutes(30)));
        rows.get(1);

        ABSENT.forEach(key -> IntStream.range(0, 3).forEach(repeat -> rows.get(key)));

        assertThat(rows.answer(1).source()).isEqualTo(Source.NEAR);
        List<CacheKey> keys =
                ABSENT.stream().map(key -> new CacheKey("rows", key.toString())).toList();
        assertThat(cluster.world.store.read(keys).toCompletableFuture().join())
                .filteredOn(Optional::isPresent)
                .hasSize(50);
    }

    private static void assertMostlyRefused(CacheGuard<Integer, String> rows) {
        assertThat(refused(rows, ABSENT)).isGreaterThan(ABSENT.size() * 97L / 100);
    }

    private static long refused(CacheGuard<Integer, String> rows, List<Integer> keys) {
        return keys.stream()
                .filter(key -> rows.answer(key).source() == Source.FILTER)
                .count();
    }
}
