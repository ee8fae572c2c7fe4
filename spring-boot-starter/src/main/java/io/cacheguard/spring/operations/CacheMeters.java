package io.cacheguard.spring.operations;

import io.cacheguard.domain.Source;
import io.cacheguard.domain.admin.CacheAdmin;
import io.cacheguard.domain.admin.CacheStatus;
import io.cacheguard.spring.operations.CacheCounts.Timed;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.cache.CacheMeterBinder;
import java.time.Duration;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One cache's meters: Micrometer's standard ones, with the tags that Boot gives other caches, and the guard's own. */
final class CacheMeters extends CacheMeterBinder<CacheCounts> {
    private static final Duration[] BUCKETS = LongStream.of(
                    1, 2, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 10_000, 30_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final CacheCounts cache;
    private final CacheAdmin admin;
    private final Tags tags;

    CacheMeters(CacheCounts cache, CacheAdmin admin) {
        super(cache, cache.name, Tags.of("cache.manager", "cacheGuard", "name", cache.name));
        this.cache = cache;
        this.admin = admin;
        this.tags = Tags.of("cache", cache.name);
    }

    @Override
    protected long hitCount() {
        return cache.hits();
    }

    @Override
    protected Long missCount() {
        return cache.misses();
    }

    @Override
    protected long putCount() {
        return cache.counts.get(Count.FILLS);
    }

    @Override
    protected Long size() {
        return admin.status().nearCopies();
    }

    @Override
    protected Long evictionCount() {
        return admin.status().nearEvictions();
    }

    @Override
    protected void bindImplementationSpecificMetrics(MeterRegistry registry) {
        counters().forEach(counter -> counter.tags(tags).register(registry));
        gauges().forEach(gauge -> gauge.tags(tags).register(registry));
        Timer loads = timer("load.time", "Calls of the loader", registry);
        Timer waits = timer("wait.time", "Waits for another caller's load", registry);
        Timer invalidations = timer("invalidation.time", "Invalidations, with the wait for other nodes", registry);
        cache.addTimers(Map.of(
                Timed.LOAD, loads::record, Timed.WAIT, waits::record, Timed.INVALIDATION, invalidations::record));
    }

    private Stream<FunctionCounter.Builder<CacheCounts>> counters() {
        String loads = "Calls of the loader";
        String invalidations = "Invalidations, by whether they reached the store at once";
        return Stream.concat(
                Stream.of(Source.values()).map(this::answers),
                Stream.of(
                        counter("loads", loads, Count.LOADS).tag("result", "success"),
                        counter("loads", loads, Count.FAILED_LOADS).tag("result", "failure"),
                        counter("loads.shed", "Loads that the origin limit refused", Count.SHED_LOADS),
                        counter("loads.overdue", "Loads that ran past their limit", Count.OVERDUE_LOADS),
                        counter("lock.waits", "Waits for a load on another node", Count.LOCK_WAITS),
                        counter("locks.lost", "Locks lost during a load", Count.LOST_LOCKS),
                        counter("fills.refused", "Loaded entries that a write overtook", Count.REFUSED_FILLS),
                        counter("values.refused", "Values that cannot be stored", Count.REFUSED_VALUES),
                        counter("invalidations", invalidations, Count.DELIVERED_INVALIDATIONS)
                                .tag("delivered", "true"),
                        counter("invalidations", invalidations, Count.UNDELIVERED_INVALIDATIONS)
                                .tag("delivered", "false"),
                        counter("filter.builds", "Builds of the key filter", Count.FILTER_BUILDS),
                        counter("audit.checks", "Hits compared with the origin", Count.AUDIT_CHECKS),
                        counter("audit.mismatches", "Hits that differed from the origin", Count.AUDIT_MISMATCHES)));
    }

    private Stream<Gauge.Builder<CacheAdmin>> gauges() {
        return Stream.of(
                gauge("near.size", "Estimated heap of the near copies", CacheStatus::nearBytes)
                        .baseUnit("bytes"),
                gauge(
                        "bypass",
                        "1 while reads skip the cache",
                        status -> Boolean.TRUE.equals(status.inForce().bypass()) ? 1 : 0));
    }

    private FunctionCounter.Builder<CacheCounts> answers(Source source) {
        return FunctionCounter.builder("cacheguard.answers", cache, counted -> counted.answers.get(source))
                .description("Keys answered, by where the answer came from")
                .tag("source", Names.of(source));
    }

    private FunctionCounter.Builder<CacheCounts> counter(String name, String description, Count count) {
        return FunctionCounter.builder("cacheguard." + name, cache, counted -> counted.counts.get(count))
                .description(description);
    }

    private Gauge.Builder<CacheAdmin> gauge(String name, String description, ToDoubleFunction<CacheStatus> value) {
        return Gauge.builder("cacheguard." + name, admin, known -> value.applyAsDouble(known.status()))
                .description(description);
    }

    private Timer timer(String name, String description, MeterRegistry registry) {
        return Timer.builder("cacheguard." + name)
                .description(description)
                .tags(tags)
                .serviceLevelObjectives(BUCKETS)
                .register(registry);
    }
}
