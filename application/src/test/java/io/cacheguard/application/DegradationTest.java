package io.cacheguard.application;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.LoadFailedException;
import io.cacheguard.domain.OverloadedException;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.event.CacheEvent;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DegradationTest {

    private static final Duration TTL = Duration.ofSeconds(10);
    private static final Duration MAX_AGE = Duration.ofSeconds(30);

    @AutoClose
    private final Cluster cluster = new Cluster();

    private final Cluster.Member a = cluster.node();

    @Test
    void staleIfErrorStandsInForAFailedLoadUpToItsAgeButNeverAfterAWrite() {
        CacheGuard<Integer, String> rows =
                a.rows(definition -> definition.ttl(TTL).jitter(0).staleIfError(MAX_AGE));
        rows.getAll(List.of(1, 2));
        cluster.clock.advance(TTL);
        cluster.originDown = true;
        rows.invalidate(2);

        assertThat(rows.answer(1)).isEqualTo(new Answer<>(Optional.of("old"), Source.STALE));
        assertThatThrownBy(() -> rows.get(2)).isInstanceOf(LoadFailedException.class);
        cluster.clock.advance(MAX_AGE);
        assertThatThrownBy(() -> rows.get(1)).isInstanceOf(LoadFailedException.class);
    }

    @Test
    void staleIfErrorPrefersAWorkingOrigin() {
        CacheGuard<Integer, String> rows =
                a.rows(definition -> definition.ttl(TTL).staleIfError(MAX_AGE));
        rows.get(1);
        cluster.clock.advance(TTL);

        assertThat(rows.answer(1).source()).isEqualTo(Source.ORIGIN);
    }

    @Test
    void aFallbackIsToldWhyAndIsNeverCached() {
        CacheGuard<Integer, String> rows = a.rows(definition -> definition.fallback(
                (key, failure) -> Optional.of(key + ": " + failure.getCause().getMessage())));
        cluster.originDown = true;

        assertThat(rows.answer(1)).isEqualTo(new Answer<>(Optional.of("1: origin down"), Source.FALLBACK));

        cluster.originDown = false;
        assertThat(rows.get(1)).contains("old");
    }

    @Test
    void copiesAreServedIntoAnOutageOnlyIfAskedForAndUpToTheirAge() {
        CacheGuard<Integer, String> lenient = a.rows(definition -> definition.staleInOutage(MAX_AGE));
        CacheGuard<Integer, String> strict =
                a.guards.define("strict", Integer.class, String.class).build(cluster::load);
        lenient.getAll(List.of(1, 2));
        strict.get(1);
        a.store.set(Faults.Mode.FAIL);
        cluster.clock.advance(MAX_AGE);
        lenient.invalidate(2);

        assertThat(Stream.of(lenient.answer(1), lenient.answer(2), strict.answer(1))
                        .map(Answer::source))
                .containsExactly(Source.STALE, Source.ORIGIN, Source.ORIGIN);
        cluster.clock.advance(Cluster.LEASE);
        assertThat(lenient.answer(1).source()).isEqualTo(Source.ORIGIN);
    }

    @Test
    void aBreakerShedsAfterFailuresAndClosesWhenTheOriginIsBack() {
        Duration pause = Duration.ofSeconds(2);
        CacheGuard<Integer, String> rows = a.rows(definition ->
                definition.originLimit(OriginLimit.builder().breaker(0.5, pause).build()));
        cluster.originDown = true;
        IntStream.range(0, 10)
                .forEach(i -> assertThatThrownBy(() -> rows.get(1)).isInstanceOf(LoadFailedException.class));
        cluster.originDown = false;

        assertThatThrownBy(() -> rows.get(1))
                .isInstanceOfSatisfying(
                        OverloadedException.class,
                        shed -> assertThat(shed.retryAfter()).isEqualTo(pause));

        assertThat(cluster.loads).hasValue(10);
        await().ignoreExceptions().until(() -> rows.get(1).isPresent());
        assertThat(rows.get(2)).isPresent();
    }

    @Test
    void aBreakerClosesEvenIfEveryLoadNeedsAnother() {
        OriginLimit limit =
                OriginLimit.builder().breaker(0.5, Duration.ofMillis(100)).build();
        CacheGuard<Integer, String> inner = a.rows(definition -> definition.originLimit(limit));
        CacheGuard<Integer, String> outer = a.guards
                .define("outer", Integer.class, String.class)
                .originLimit(limit)
                .build(inner::get);
        cluster.originDown = true;
        await().pollInterval(Duration.ofMillis(1))
                .until(() -> catchThrowable(() -> outer.get(1)) instanceof OverloadedException);

        cluster.originDown = false;

        await().ignoreExceptions().until(() -> outer.get(1).isPresent());
    }

    @Test
    void loadsBeyondTheRateAreShed() {
        OriginLimit limit =
                OriginLimit.builder().loadsPerSecond(5).maxWait(Duration.ZERO).build();
        CacheGuard<Integer, String> rows =
                a.rows(definition -> definition.originLimit(limit).fallback((key, failure) -> Optional.empty()));
        long start = System.nanoTime();

        IntStream.range(0, 200).forEach(rows::get);

        long periods = 2 + NANOSECONDS.toSeconds(System.nanoTime() - start);
        assertThat(cluster.loads.longValue()).isBetween(5L, 5 * periods);
        assertThat(a.count(CacheEvent.Shed.class)).isEqualTo(200 - cluster.loads.get());
    }
}
