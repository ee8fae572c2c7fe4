package io.cacheguard.application;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.AsyncLoader;
import io.cacheguard.domain.BatchLoader;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.KeySource;
import io.cacheguard.domain.LoadFailedException;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.Schedule;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.event.CacheEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RefreshTest {

    private static final Duration TTL = Duration.ofSeconds(10);
    private static final Duration LONG = Duration.ofMinutes(1);

    @AutoClose
    private final Cluster cluster = new Cluster();

    private final Cluster.Member a = cluster.node();
    private final Cluster.Member b = cluster.node();

    private static CacheGuard<Integer, String> rows(
            Cluster.Member node, UnaryOperator<CacheDefinition<Integer, String>> settings) {
        return node.rows(definition -> settings.apply(definition.ttl(TTL).jitter(0)));
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 1 << 20})
    void aBusyKeyIsReloadedOnceShortlyBeforeEachExpiry(long nearBytes) {
        List<CacheGuard<Integer, String>> nodes = Stream.of(a, b)
                .map(node -> rows(node, rows -> rows.nearBytes(nearBytes)))
                .toList();
        List<Long> loadedAt = new ArrayList<>();
        Loader<Integer, String> loader = key -> {
            loadedAt.add(cluster.clock.nanos());
            return Optional.of("v");
        };

        for (int millis = 0; millis < 3.5 * TTL.toMillis(); millis++) {
            nodes.forEach(rows -> rows.get(1, loader));
            cluster.settle();
        }

        assertThat(loadedAt).hasSize(4);
        IntStream.range(1, 4)
                .forEach(i -> assertThat(Duration.ofNanos(loadedAt.get(i) - loadedAt.get(i - 1)))
                        .isStrictlyBetween(TTL.multipliedBy(9).dividedBy(10), TTL));
    }

    @Test
    void duringAnEarlyRefreshEveryoneElseKeepsHitting() {
        CacheGuard<Integer, String> here = rows(a, rows -> rows.nearBytes(0));
        CacheGuard<Integer, String> there = rows(b, rows -> rows);
        List<Answer<String>> meanwhile = new ArrayList<>();
        almostExpire(here);

        Answer<String> refreshed = firstLoadOf(here, key -> {
            IntStream.range(0, 500).forEach(i -> meanwhile.addAll(List.of(here.answer(1), there.answer(1))));
            return Optional.of("new");
        });

        assertThat(refreshed.value()).contains("new");
        assertThat(meanwhile).hasSize(1000).allMatch(answer -> answer.value().equals(Optional.of("old")));
        assertThat(cluster.loads).hasValue(1);
    }

    @Test
    void aRefreshThatIsShedAsItsEntryExpiresWaitsItsTurn() {
        CacheGuard<Integer, String> rows = rows(
                a,
                cache -> cache.originLimit(
                        OriginLimit.builder().concurrentLoads(1).build()));
        CompletableFuture<Optional<String>> busy = new CompletableFuture<>();
        rows.get(1);
        cluster.clock.advance(TTL.minusMillis(2));
        var _ = rows.answerAsync(2, (AsyncLoader<Integer, String>) key -> busy);
        cluster.settle();
        List<CompletableFuture<Answer<String>>> reads =
                Stream.generate(() -> rows.answerAsync(1)).limit(20).toList();
        // The drawn read has found its entry fresh, and goes on only after the expiry.
        a.process.pause(Duration.ofMillis(5));
        cluster.clock.advance(Duration.ofMillis(10));
        assertThat(a.count(CacheEvent.Shed.class)).isOne();

        busy.complete(Optional.empty());
        cluster.settle();

        assertThat(reads).allSatisfy(read -> assertThat(read.join().value()).contains("old"));
    }

    @Test
    void aRefreshThatFailsGivesTheValueThatIsStillValid() {
        CacheGuard<Integer, String> rows = rows(a, definition -> definition);
        almostExpire(rows);

        Answer<String> answer = firstLoadOf(rows, key -> {
            throw new IllegalStateException("origin down");
        });

        assertThat(answer).isEqualTo(new Answer<>(Optional.of("old"), Source.STORE));
    }

    @Test
    void aRefreshThatAWriteOvertakesIsNotCached() {
        CacheGuard<Integer, String> rows = rows(a, definition -> definition);
        CacheGuard<Integer, String> writer = rows(b, definition -> definition);
        almostExpire(rows);

        firstLoadOf(rows, key -> {
            cluster.table.put(1, "new");
            writer.invalidate(1);
            return Optional.of("old");
        });

        assertThat(List.of(rows.get(1), writer.get(1))).containsOnly(Optional.of("new"));
    }

    @Test
    void earlyRefreshCanBeTurnedOff() {
        CacheGuard<Integer, String> rows = rows(a, definition -> definition.earlyRefresh(false));
        almostExpire(rows);

        assertThat(IntStream.range(0, 1000).mapToObj(i -> rows.answer(1).source()))
                .containsOnly(Source.NEAR);
    }

    @Test
    void inGraceTheExpiredValueIsServedWhileOneRefreshRunsUnderItsCallersContext() {
        List<CacheGuard<Integer, String>> nodes = Stream.of(a, b)
                .map(node -> rows(node, rows -> rows.grace(LONG)))
                .toList();
        List<String> tenants = new ArrayList<>();
        Loader<Integer, String> loader = key -> {
            tenants.add(Cluster.TENANT.get());
            return Optional.of("new");
        };
        nodes.get(0).get(1);
        cluster.clock.advance(TTL);

        Cluster.TENANT.set("acme");
        List<Answer<String>> answers = IntStream.range(0, 20)
                .mapToObj(i -> nodes.get(i % 2).answer(1, loader))
                .toList();
        Cluster.TENANT.remove();
        cluster.settle();

        assertThat(answers)
                .containsOnly(new Answer<>(Optional.of("old"), Source.STALE))
                .noneMatch(Answer::fresh);
        assertThat(tenants).containsExactly("acme");
        assertThat(nodes.get(1).get(1)).contains("new");
    }

    @Test
    void graceEndsWithItsPeriodAndWithAWrite() {
        CacheGuard<Integer, String> rows = rows(a, definition -> definition.grace(LONG));
        rows.getAll(List.of(1, 2));
        cluster.clock.advance(TTL);
        rows.invalidate(1);
        assertThat(rows.answer(1).source()).isEqualTo(Source.ORIGIN);

        cluster.clock.advance(LONG);

        assertThat(rows.answer(2).source()).isEqualTo(Source.ORIGIN);
    }

    @Test
    void aValueMayChooseItsTtl() {
        CacheGuard<Integer, String> rows =
                rows(a, definition -> definition.ttlByValue(value -> value.equals("old") ? LONG : Duration.ZERO));
        rows.getAll(List.of(1, 2));

        assertThat(rows.answer(2).source()).isEqualTo(Source.ORIGIN);
        cluster.clock.advance(LONG.minusSeconds(1));
        assertThat(rows.answer(1).source()).isEqualTo(Source.NEAR);
        cluster.clock.advance(Duration.ofSeconds(1));
        assertThat(rows.answer(1).source()).isEqualTo(Source.ORIGIN);
    }

    @Test
    void anExactEndIsNeitherJitteredNorAnticipatedNorStretched() {
        CacheGuard<Integer, String> rows =
                a.rows(definition -> definition.jitter(0.5).grace(LONG).endsAfter(value -> TTL));
        almostExpire(rows);
        assertThat(IntStream.range(0, 1000).mapToObj(i -> rows.answer(1).source()))
                .containsOnly(Source.NEAR);

        cluster.settle();

        assertThat(rows.answer(1).source()).isEqualTo(Source.ORIGIN);
    }

    @Test
    void pinnedKeysAreWarmedInBatchesWithProgress() {
        List<Integer> keys = IntStream.range(0, 250).boxed().toList();
        List<Integer> batches = new ArrayList<>();
        BatchLoader<Integer, String> loader = wanted -> {
            batches.add(wanted.size());
            return wanted.stream().collect(Collectors.toMap(key -> key, String::valueOf));
        };
        CacheGuard<Integer, String> rows = a.guards
                .define("rows", Integer.class, String.class)
                .pinned(KeySource.of(keys), Schedule.every(LONG))
                .build(loader);
        assertThat(a.guards.warmedUp()).isNotDone();

        cluster.timeUntil(a.guards.warmedUp());

        assertThat(batches).containsExactly(100, 100, 50);
        assertThat(a.events).contains(new CacheEvent.Warmed("rows", 100, 250), new CacheEvent.Warmed("rows", 250, 250));
        assertThat(rows.answerAll(keys).values()).allMatch(answer -> answer.source() == Source.NEAR);
    }

    @Test
    void pinnedKeysNeverGoColdAndAreRefreshedByOneNodeInEachInterval() {
        UnaryOperator<CacheDefinition<Integer, String>> pinned =
                rows -> rows.pinned(KeySource.of(List.of(1)), Schedule.every(LONG));
        CacheGuard<Integer, String> first = rows(a, pinned);
        cluster.clock.advance(Duration.ofSeconds(7));
        CacheGuard<Integer, String> second = rows(b, pinned);
        cluster.settle();

        for (int second5 = 0; second5 < 60; second5++) {
            assertThat(Stream.of(first, second).map(rows -> rows.answer(1).source()))
                    .isSubsetOf(Source.NEAR, Source.STORE);
            cluster.clock.advance(Duration.ofSeconds(5));
        }
        assertThat(cluster.loads).hasValue(1 + 5);

        cluster.table.put(1, "changed unannounced");
        cluster.clock.advance(LONG);
        assertThat(List.of(first.get(1), second.get(1))).containsOnly(Optional.of("changed unannounced"));
    }

    @Test
    void aWarmUpThatFailsStillEnds() {
        cluster.originDown = true;
        CacheGuard<Integer, String> rows =
                rows(a, definition -> definition.pinned(KeySource.of(List.of(1)), Schedule.every(LONG)));

        cluster.timeUntil(a.guards.warmedUp());

        cluster.originDown = false;
        cluster.clock.advance(LONG.plusSeconds(1));
        assertThat(rows.answer(1).source()).isEqualTo(Source.STORE);
    }

    @Test
    void oneBadPinnedKeyKeepsNoOtherCold() {
        List<Integer> keys = IntStream.range(0, 250).boxed().toList();
        CacheGuard<Integer, String> rows = a.guards
                .define("rows", Integer.class, String.class)
                .pinned(KeySource.of(keys), Schedule.every(LONG))
                .build(key -> Optional.of("row " + 1000 / key));

        cluster.timeUntil(a.guards.warmedUp());

        assertThat(rows.answerAll(keys.subList(1, 250)).values()).allMatch(answer -> answer.source() == Source.NEAR);
    }

    @Test
    void aWarmUpReplacesAnEntryThatWouldNotLastUntilTheRefresh() {
        rows(a, rows -> rows).get(1);
        CacheGuard<Integer, String> rows =
                rows(b, definition -> definition.pinned(KeySource.of(List.of(1)), Schedule.every(LONG)));

        cluster.clock.advance(LONG.minusSeconds(1));

        assertThat(rows.answer(1).source()).isEqualTo(Source.NEAR);
    }

    @Test
    void aNodeThatClosesDuringARefreshLeavesTheTurnToAnother() {
        UnaryOperator<CacheDefinition<Integer, String>> pinned =
                rows -> rows.pinned(KeySource.of(List.of(1)), Schedule.every(LONG));
        rows(a, pinned);
        cluster.clock.advance(Duration.ofSeconds(7));
        rows(b, pinned);
        cluster.clock.advance(LONG.minusSeconds(7).plusMillis(10));
        assertThat(cluster.loads).hasValue(2);

        a.guards.close();

        cluster.clock.advance(Duration.ofSeconds(8));
        assertThat(cluster.loads).hasValue(3);
    }

    @Test
    void aDistantEndLeavesGraceInPlaceUntilThen() {
        CacheGuard<Integer, String> rows = rows(
                a, definition -> definition.staleIfError(Duration.ofDays(1)).endsAfter(value -> LONG));
        rows.get(1);
        cluster.originDown = true;

        cluster.clock.advance(LONG.minusMillis(1));
        assertThat(rows.answer(1).source()).isEqualTo(Source.STALE);
        cluster.settle();
        assertThatThrownBy(() -> rows.get(1)).isInstanceOf(LoadFailedException.class);
    }

    @Test
    void aShortTtlByValueIsNotRefreshedForMostOfItsLife() {
        CacheGuard<Integer, String> rows =
                a.rows(definition -> definition.jitter(0).ttlByValue(value -> Duration.ofMillis(200)));
        rows.get(1);
        cluster.clock.advance(Duration.ofMillis(100));

        assertThat(IntStream.range(0, 10_000).mapToObj(i -> rows.answer(1).source()))
                .containsOnly(Source.NEAR);
    }

    private void almostExpire(CacheGuard<Integer, String> rows) {
        rows.get(1);
        cluster.clock.advance(TTL.minusMillis(1));
    }

    /** Reads until a call is drawn, which a millisecond before the expiry nearly every call is. */
    private static Answer<String> firstLoadOf(CacheGuard<Integer, String> rows, Loader<Integer, String> loader) {
        AtomicBoolean loaded = new AtomicBoolean();
        return Stream.generate(() -> rows.answer(1, key -> {
                    loaded.set(true);
                    return loader.load(key);
                }))
                .limit(100)
                .filter(answer -> loaded.get())
                .findFirst()
                .orElseThrow();
    }
}
