package io.cacheguard.spring.operations;

import static java.util.Objects.requireNonNull;

import io.cacheguard.domain.Source;
import io.cacheguard.domain.time.Ticker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What one cache has done on this node since it was defined. */
final class CacheCounts {
    final String name;
    final Counters<Source> answers = new Counters<>(Source.class);
    final Counters<Count> counts = new Counters<>(Count.class);
    final RecentMax slowestLoad = new RecentMax(Ticker.system());

    private final List<Map<Timed, Consumer<Duration>>> timers = new CopyOnWriteArrayList<>();

    /** What takes time. Its distribution is left to the timers of a meter registry. */
    enum Timed {
        LOAD,
        WAIT,
        INVALIDATION
    }

    CacheCounts(String name) {
        this.name = name;
    }

    void loaded(Count outcome, Duration took) {
        counts.increment(outcome);
        counts.add(Count.LOAD_NANOS, took.toNanos());
        slowestLoad.record(took);
        took(Timed.LOAD, took);
    }

    void invalidated(boolean delivered, Duration took) {
        counts.increment(delivered ? Count.DELIVERED_INVALIDATIONS : Count.UNDELIVERED_INVALIDATIONS);
        took(Timed.INVALIDATION, took);
    }

    void audited(boolean mismatch) {
        counts.increment(Count.AUDIT_CHECKS);
        counts.add(Count.AUDIT_MISMATCHES, mismatch ? 1 : 0);
    }

    void took(Timed what, Duration took) {
        timers.forEach(ofRegistry -> requireNonNull(ofRegistry.get(what)).accept(took));
    }

    void addTimers(Map<Timed, Consumer<Duration>> ofRegistry) {
        timers.add(ofRegistry);
    }

    /** Returns how many keys were answered without a load or a wait for one. */
    long hits() {
        return answersFrom(Source.NEAR, Source.FILTER, Source.STORE, Source.STALE);
    }

    long misses() {
        return answersFrom(Source.SHARED_LOAD, Source.ORIGIN, Source.FALLBACK);
    }

    private long answersFrom(Source... sources) {
        return Stream.of(sources).mapToLong(answers::get).sum();
    }
}
