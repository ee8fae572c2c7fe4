package io.cacheguard.system.outage;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.cacheguard.application.CacheDefinition;
import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.Schedule;
import io.cacheguard.domain.Source;
import io.cacheguard.system.Patience;
import io.cacheguard.system.outage.ItemTable.Visit;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How entries end and are replaced, as the database sees it. */
final class ExpiryTest extends NodesOnRedis {

    private static final Duration QUERY_TIME = Duration.ofMillis(50);
    private static final Duration PAUSE = Duration.ofMillis(5);
    private static final Duration TENANTS_TTL = Duration.ofMillis(600);
    private static final ThreadLocal<String> TENANT = ThreadLocal.withInitial(() -> "none");

    private static final String REMAINING_MILLIS = """
            local remaining = {}
            for i, key in ipairs(redis.call('KEYS', ARGV[1])) do remaining[i] = redis.call('PTTL', key) end
            return remaining
            """;

    @Test
    void aHotKeyOnFourNodesIsLoadedAboutOncePerTtlAndNobodyWaitsForThat() {
        Duration ttl = Duration.ofMillis(1500);
        table.insert(1, 1);
        List<Node> nodes = Stream.generate(() -> node(loader("any", QUERY_TIME), cache -> cache.ttl(ttl)))
                .limit(4)
                .toList();
        nodes.forEach(node -> node.awaitCopy(1));
        table.forgetVisits();
        Multiset<Source> sources = ConcurrentHashMultiset.create();

        try (Traffic readers = new Traffic(
                32, PAUSE, client -> sources.add(nodes.get(client % 4).source(1)))) {
            readers.runFor(ttl.multipliedBy(10));
        }

        List<Visit> loads = table.visits();
        System.out.printf("Hot key: %d loads in 10 TTLs, for the answers %s%n", loads.size(), sources);
        // Jitter and early refresh each take about a tenth off a TTL.
        assertThat(loads).hasSizeBetween(10, 14);
        assertThat(sources.count(Source.SHARED_LOAD))
                .as("callers that waited for another's load")
                .isZero();
    }

    @Test
    void tenThousandKeysCachedTogetherExpireEvenlyOverTheLastTenthOfTheirTtl() {
        table.insert(1, 10_000);
        Node node = node(loader("any", Duration.ZERO), cache -> cache);

        Patience.soon().until(() -> {
            Lists.partition(ids(10_000), 1000).forEach(node.items()::getAll);
            return remainingMillis().size() == 10_000;
        });

        List<Long> remaining = remainingMillis();
        long first = Collections.min(remaining);
        long last = Collections.max(remaining);
        Map<Long, Long> byTenth = remaining.stream()
                .collect(groupingBy(millis -> 10 * (millis - first) / (last - first + 1), TreeMap::new, counting()));
        System.out.printf("10,000 keys expire over %d s; in each tenth: %s%n", (last - first) / 1000, byTenth.values());
        long ttl = CachePolicy.DEFAULT.ttl().toMillis();
        assertThat(last).isLessThanOrEqualTo(ttl);
        assertThat(last - first).isGreaterThan(ttl * 9 / 100);
        assertThat(byTenth.values()).hasSize(10).allMatch(keys -> keys < 1200);
    }

    @Test
    void pinnedKeysAreWarmedOnceAndThenReplacedByOneNodeAtATimeWithoutAnyCallerLoading() {
        Duration interval = Duration.ofSeconds(1);
        table.insert(1, 250);
        List<Node> nodes = Stream.of("a", "b")
                .map(name -> node(
                        loader(name, QUERY_TIME),
                        cache -> cache.ttl(interval).pinned(table.ids(Duration.ZERO), Schedule.every(interval))))
                .toList();
        nodes.forEach(node -> Patience.resultOf(node.guards().warmedUp()));
        int warmUpQueries = table.visits().size();
        Multiset<Source> sources = ConcurrentHashMultiset.create();

        try (Traffic readers = new Traffic(
                4, PAUSE, client -> sources.add(nodes.get(client % 2).source(anyId(250))))) {
            for (long version = 1; version <= 3; version++) {
                table.updateAll();
                List<Long> expected = Collections.nCopies(250, version);
                for (Node node : nodes) {
                    Patience.soon()
                            .until(
                                    () -> List.copyOf(
                                            node.items().getAll(ids(250)).values()),
                                    expected::equals);
                }
            }
            readers.runFor(100);
        }

        assertThat(sources.elementSet()).isSubsetOf(Source.NEAR, Source.STORE);
        assertThat(ItemTable.mostAtOnce(
                        table.visits().stream().skip(warmUpQueries).toList()))
                .isOne();
        assertThat(gapsBetweenLoadsOf(1))
                .as("the gaps between rounds, which a round on each node would halve")
                .hasSizeGreaterThanOrEqualTo(3)
                .allMatch(gap -> gap.compareTo(interval.multipliedBy(9).dividedBy(10)) >= 0);
    }

    @Test
    void earlyRefreshesRunUnderTheTenantOfTheirKey() {
        assertTenantsKeptApart(
                cache -> cache,
                ConcurrentHashMultiset.create(),
                () -> LongStream.of(1, 2)
                        .allMatch(id -> gapsBetweenLoadsOf(id).stream()
                                        .filter(gap -> gap.compareTo(TENANTS_TTL) < 0)
                                        .count()
                                >= 3));
    }

    @Test
    void backgroundRefreshesInGraceRunUnderTheTenantOfTheirKey() {
        Multiset<Source> sources = ConcurrentHashMultiset.create();

        assertTenantsKeptApart(
                cache -> cache.earlyRefresh(false).grace(Duration.ofMinutes(1)),
                sources,
                () -> gapsBetweenLoadsOf(1).size() >= 3 && gapsBetweenLoadsOf(2).size() >= 3);

        assertThat(sources.elementSet()).contains(Source.STALE);
        assertThat(sources.count(Source.ORIGIN)).as("loads on callers' threads").isEqualTo(2);
    }

    @ParameterizedTest(name = "by {0} minutes")
    @ValueSource(ints = {15, -15})
    void entriesAreSharedInvalidatedAndExpiredThoughClocksDiffer(int minutes) {
        Duration ttl = Duration.ofSeconds(2);
        table.insert(1, 1);
        Node skewed = nodeWithClockAhead(Duration.ofMinutes(minutes), ttl);
        Node other = nodeWithClockAhead(Duration.ZERO, ttl);

        skewed.awaitCopy(1);
        other.awaitCopy(1);
        assertThat(table.visits()).hasSize(1);

        long announced = table.update(1);
        other.items().invalidate(1L);
        assertThat(skewed.read(1)).isEqualTo(announced);
        assertThat(other.read(1)).isEqualTo(announced);

        long unannounced = table.update(1);
        Patience.soon().until(() -> other.read(1) == unannounced && skewed.read(1) == unannounced);
        assertThat(gapsBetweenLoadsOf(1)).hasSize(2);
        assertThat(gapsBetweenLoadsOf(1).get(1)).isBetween(ttl.dividedBy(2), ttl.multipliedBy(2));
    }

    /** Has two tenants read an item each, on both of two nodes, until those have been refreshed often enough. */
    private void assertTenantsKeptApart(
            UnaryOperator<CacheDefinition<Long, Long>> settings, Multiset<Source> sources, BooleanSupplier refreshed) {
        table.insert(1, 2);
        List<Node> nodes = Stream.generate(() -> node(
                        table.loader(TENANT::get, QUERY_TIME),
                        builder -> builder.context(ExpiryTest::underThisTenant),
                        cache -> settings.apply(cache.ttl(TENANTS_TTL).jitter(0))))
                .limit(2)
                .toList();

        try (Traffic tenants = new Traffic(8, PAUSE, client -> {
            int id = client % 2 + 1;
            TENANT.set("owner of " + id);
            sources.add(nodes.get(client / 4).source(id));
        })) {
            Patience.soon().until(refreshed::getAsBoolean);
            tenants.runFor(100);
        }

        assertThat(table.visits())
                .allSatisfy(visit -> assertThat(visit.caller())
                        .isEqualTo("owner of " + visit.ids().get(0)));
    }

    private static Runnable underThisTenant(Runnable task) {
        String tenant = TENANT.get();
        return () -> {
            TENANT.set(tenant);
            try {
                task.run();
            } finally {
                TENANT.remove();
            }
        };
    }

    private Node nodeWithClockAhead(Duration offset, Duration ttl) {
        ScheduledExecutorService timers = Executors.newSingleThreadScheduledExecutor();
        closedAfterTest(timers::shutdownNow);
        return node(
                loader("any", Duration.ZERO),
                builder -> builder.time(() -> System.nanoTime() + offset.toNanos(), (delay, task) -> {
                    Future<?> timer = timers.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
                    return () -> timer.cancel(false);
                }),
                cache -> cache.ttl(ttl));
    }

    private List<Duration> gapsBetweenLoadsOf(long id) {
        List<Long> starts = table.visits().stream()
                .filter(visit -> visit.ids().contains(id))
                .map(Visit::beganMicros)
                .toList();
        return IntStream.range(1, starts.size())
                .mapToObj(i -> Duration.ofNanos(1000 * (starts.get(i) - starts.get(i - 1))))
                .toList();
    }

    /** Returns how long each item's entry has left, all at one instant. */
    private List<Long> remainingMillis() {
        return redis.command("EVAL", REMAINING_MILLIS, "0", ENTRIES)
                .lines()
                .map(Long::valueOf)
                .toList();
    }

    private static List<Long> ids(long last) {
        return LongStream.rangeClosed(1, last).boxed().toList();
    }
}
