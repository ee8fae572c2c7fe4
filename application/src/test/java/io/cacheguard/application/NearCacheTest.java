package io.cacheguard.application;

import static io.cacheguard.application.Cluster.LEASE;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.ValueType;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.roster.Roster;
import java.lang.reflect.Type;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class NearCacheTest {

    record Frozen(String name, Optional<LocalDate> opened, Shape shape) {}

    sealed interface Shape {}

    record Dot(int size) implements Shape {}

    record Tagged(List<String> tags) {}

    record Box<T>(T content) {}

    @SuppressWarnings("ArrayRecordComponent") // That is what makes it mutable.
    record Days(LocalDate[] days) {}

    @AutoClose
    private final Cluster cluster = new Cluster();

    @Test
    void valuesAndAbsencesAreServedWithoutTheStore() {
        Cluster.Member a = cluster.node();
        CacheGuard<Integer, String> rows = a.rows();
        rows.getAll(List.of(1, 404));
        a.store.calls.clear();

        assertThat(rows.answer(1)).isEqualTo(new Answer<>(Optional.of("old"), Source.NEAR));
        assertThat(rows.answer(404)).isEqualTo(new Answer<>(Optional.empty(), Source.NEAR));
        assertThat(a.store.calls).isEmpty();
    }

    @Test
    void aCopyEndsWithItsEntryHoweverLateItWasMade() {
        UnaryOperator<CacheDefinition<Integer, String>> tenSeconds =
                rows -> rows.ttl(Duration.ofSeconds(10)).jitter(0);
        cluster.node().rows(tenSeconds).get(1);
        cluster.clock.advance(Duration.ofSeconds(9));
        CacheGuard<Integer, String> late = cluster.node().rows(tenSeconds);
        assertThat(Stream.of(late.answer(1), late.answer(1)).map(Answer::source))
                .containsExactly(Source.STORE, Source.NEAR);

        cluster.clock.advance(Duration.ofSeconds(1));

        assertThat(late.answer(1).source()).isEqualTo(Source.ORIGIN);
    }

    @Test
    void copiesStayWithinTheirBound() {
        Guard<Integer, String> rows = cluster.node().rows(definition -> definition.nearBytes(100_000));
        IntStream.range(0, 1000).forEach(key -> rows.get(key, _ -> Optional.of("v".repeat(1000))));

        assertThat(IntStream.range(0, 1000)
                        .filter(key -> rows.near.get(key) != null)
                        .count())
                .isBetween(10L, 100L);
    }

    @Test
    void hotCopiesOutlastAScanOfColdKeys() {
        Guard<Integer, String> rows = cluster.node().rows(definition -> definition.nearBytes(100_000));
        Loader<Integer, String> loader = key -> Optional.of("v");
        // Caffeine begins to count reads only once it is filling up.
        IntStream.range(2000, 3000).forEach(key -> rows.get(key, loader));
        IntStream.range(0, 20_000).forEach(i -> rows.get(i % 20, loader));

        IntStream.range(1000, 2000).forEach(key -> rows.get(key, loader));

        assertThat(IntStream.range(0, 20)
                        .filter(key -> rows.near.get(key) != null)
                        .count())
                .isGreaterThan(15);
    }

    @Test
    void itCanBeTurnedOff() {
        CacheGuard<Integer, String> rows = cluster.node().rows(definition -> definition.nearBytes(0));
        rows.get(1);
        assertThat(rows.answer(1).source()).isEqualTo(Source.STORE);
    }

    @Test
    void onlyValuesThatCannotChangeAreShared() {
        CacheGuards guards = cluster.node().guards;
        Loader<Integer, Tagged> tagged = key -> Optional.of(new Tagged(new ArrayList<>(List.of("a"))));
        CacheGuard<Integer, Tagged> mutable =
                guards.define("mutable", Integer.class, Tagged.class).build(tagged);
        CacheGuard<Integer, Tagged> declared = guards.define("declared", Integer.class, Tagged.class)
                .immutable()
                .build(tagged);
        CacheGuard<Integer, Dot> dots =
                guards.define("dots", Integer.class, Dot.class).build(key -> Optional.of(new Dot(key)));

        mutable.get(1).orElseThrow().tags().clear();
        mutable.get(1).orElseThrow().tags().clear();

        assertThat(mutable.answer(1)).isEqualTo(new Answer<>(Optional.of(new Tagged(List.of("a"))), Source.NEAR));
        assertThat(declared.get(1).orElseThrow()).isSameAs(declared.get(1).orElseThrow());
        assertThat(dots.get(1).orElseThrow()).isSameAs(dots.get(1).orElseThrow());
    }

    @Test
    void aTypeIsImmutableOnlyIfAllThatItCanHoldIs() {
        assertThat(List.<Type>of(String.class, Frozen.class, new ValueType<Box<Box<Long>>>() {}.type()))
                .allMatch(Immutability::of);
        assertThat(List.<Type>of(
                        Tagged.class,
                        Box.class,
                        Days.class,
                        byte[].class,
                        Object.class,
                        StringBuilder.class,
                        java.util.Date.class,
                        new ValueType<Box<Tagged>>() {}.type(),
                        new ValueType<Optional<Tagged>>() {}.type()))
                .noneMatch(Immutability::of);
    }

    @Test
    void aKeyThatItsCallerChangesLaterFindsNoOtherKeysCopy() {
        CacheGuard<Tagged, String> cache = cluster.node()
                .guards
                .define("tags", Tagged.class, String.class)
                .build(key -> Optional.of(key.tags().get(0)));
        Tagged key = new Tagged(new ArrayList<>(List.of("Aa")));
        cache.get(key);

        key.tags().set(0, "BB"); // The same hash code.

        assertThat(cache.get(key)).contains("BB");
    }

    @Test
    void aPauseThatMissesNothingKeepsTheCopies() {
        Cluster.Member a = cluster.node();
        Guard<Integer, String> rows = a.rows();
        rows.get(1);

        a.process.pause(LEASE.multipliedBy(5));
        cluster.clock.advance(LEASE.multipliedBy(4));
        assertThat(rows.near.get(1)).isNull();
        cluster.clock.advance(LEASE.multipliedBy(2));

        assertThat(rows.answer(1).source()).isEqualTo(Source.NEAR);
    }

    @Test
    void aNodeCatchesUpFromTheLogOrElseDropsAllCopies() {
        CacheGuard<Integer, String> writer = cluster.node().rows();
        Cluster.Member b = cluster.node();
        CacheGuard<Integer, String> rows = b.rows();
        rows.getAll(List.of(1, 2));

        whileCutOff(b, () -> writer.invalidate(1));
        assertThat(Stream.of(rows.answer(1), rows.answer(2)).map(Answer::source))
                .containsExactly(Source.ORIGIN, Source.NEAR);

        whileCutOff(b, () -> IntStream.rangeClosed(0, Roster.LOG_SIZE).forEach(i -> writer.invalidate(1)));
        assertThat(Stream.of(rows.answer(1), rows.answer(2)).map(Answer::source))
                .containsExactly(Source.ORIGIN, Source.STORE);
        assertThat(b.count(CacheEvent.CopiesDropped.class)).isOne();
    }

    private void whileCutOff(Cluster.Member node, Runnable action) {
        node.store.set(Faults.Mode.FAIL);
        cluster.clock.advance(LEASE.multipliedBy(2));
        action.run();
        node.store.heal();
        cluster.clock.advance(LEASE);
    }
}
