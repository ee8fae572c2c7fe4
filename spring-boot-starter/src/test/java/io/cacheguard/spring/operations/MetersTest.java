package io.cacheguard.spring.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.sun.management.ThreadMXBean;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.event.CacheEvent.Backend;
import io.cacheguard.domain.event.CacheListener;
import io.cacheguard.domain.outbox.Outbox;
import io.cacheguard.spring.Applications;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.cache.CaffeineCacheMetrics;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.micrometer.metrics.autoconfigure.MeterRegistryCustomizer;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.export.prometheus.PrometheusMetricsExportAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

final class MetersTest {
    private static final Duration SECOND = Duration.ofSeconds(1);

    private final ApplicationContextRunner application = Applications.LOCAL.withConfiguration(AutoConfigurations.of(
            CacheGuardMetricsAutoConfiguration.class,
            MetricsAutoConfiguration.class,
            PrometheusMetricsExportAutoConfiguration.class));

    @Test
    void aCacheHasAllItsMetersBeforeItsFirstReadAndNoKeyAddsOne() {
        application.run(context -> {
            CacheGuard<String, String> echoes = Applications.echoes(context);
            Map<String, Double> before = scrape(context);
            assertThat(before)
                    .containsEntry("cacheguard_answers_total{cache=\"echoes\",source=\"near\"}", 0.0)
                    .containsEntry("cacheguard_load_time_seconds_count{cache=\"echoes\"}", 0.0);

            echoes.get("one");
            echoes.invalidate("other");

            assertThat(scrape(context).keySet()).isEqualTo(before.keySet());
        });
    }

    @Test
    void readsShowInTheStandardMeters() {
        application.run(context -> {
            CacheGuard<String, String> echoes = Applications.echoes(context);
            Stream.of("a", "b", "a", "a", "b").forEach(echoes::get);

            String tags = "{cache=\"echoes\",cache_manager=\"cacheGuard\",name=\"echoes\"";
            await().untilAsserted(() -> assertThat(scrape(context))
                    .containsEntry("cache_gets_total" + tags + ",result=\"hit\"}", 3.0)
                    .containsEntry("cache_gets_total" + tags + ",result=\"miss\"}", 2.0)
                    .containsEntry("cache_puts_total" + tags + "}", 2.0)
                    .containsEntry("cache_size" + tags + "}", 2.0)
                    .containsEntry("cache_evictions_total" + tags + "}", 0.0));
        });
    }

    @Test
    void copiesThatMakeRoomCountAsEvictions() {
        application.run(context -> {
            CacheGuard<Integer, String> small = context.getBean(CacheGuards.class)
                    .define("small", Integer.class, String.class)
                    .nearBytes(10_000)
                    .build(key -> Optional.of("x".repeat(200)));
            IntStream.range(0, 200).forEach(small::get);

            MeterRegistry registry = context.getBean(MeterRegistry.class);
            await().until(() ->
                    registry.get("cache.evictions").functionCounter().count() > 100);
            assertThat(registry.get("cacheguard.near.size").gauge().value()).isBetween(1.0, 20_000.0);
        });
    }

    @Test
    void theStandardMetersHaveTheTagKeysOfBootsOtherCaches() {
        application.run(context -> {
            MeterRegistry registry = context.getBean(MeterRegistry.class);
            var other = CaffeineCacheMetrics.monitor(
                    registry,
                    Caffeine.newBuilder().recordStats().build(),
                    "other",
                    "cache.manager",
                    "caffeine",
                    "name",
                    "other");
            assertThat(other.getIfPresent("k")).isNull();
            Applications.echoes(context).get("k");

            for (String name : List.of("cache.gets", "cache.puts", "cache.evictions", "cache.size")) {
                assertThat(registry.get(name).meters().stream()
                                .map(MetersTest::tagKeys)
                                .distinct())
                        .hasSize(1);
            }
            assertThat(scrape(context).keySet())
                    .filteredOn(series -> series.startsWith("cache_gets"))
                    .hasSize(4);
        });
    }

    @Test
    void eachEventMovesItsOwnMetersAndNoOthers() {
        IOException cause = new IOException();
        Map<CacheEvent, List<String>> expected = Map.ofEntries(
                moves(
                        new CacheEvent.Answered("echoes", Source.FILTER, true),
                        "answers_total{source=filter}",
                        "cache_gets_total{result=hit}"),
                moves(
                        new CacheEvent.Answered("echoes", Source.SHARED_LOAD, false),
                        "answers_total{source=shared_load}",
                        "cache_gets_total{result=miss}"),
                moves(
                        new CacheEvent.Loaded("echoes", 5, SECOND),
                        "loads_total{result=success}",
                        "load_time_seconds_sum"),
                moves(
                        new CacheEvent.LoadFailed("echoes", 5, SECOND, cause),
                        "loads_total{result=failure}",
                        "load_time_seconds_sum"),
                moves(new CacheEvent.Shed("echoes", 5), "loads_shed_total"),
                moves(new CacheEvent.LoadOverdue("echoes"), "loads_overdue_total"),
                moves(new CacheEvent.Waited("echoes", SECOND), "wait_time_seconds_sum"),
                moves(new CacheEvent.LockContended("echoes"), "lock_waits_total"),
                moves(new CacheEvent.LockLost("echoes"), "locks_lost_total"),
                moves(new CacheEvent.Filled("echoes"), "cache_puts_total"),
                moves(new CacheEvent.FillRefused("echoes"), "fills_refused_total"),
                moves(new CacheEvent.ValueRefused("echoes", cause), "values_refused_total"),
                moves(new CacheEvent.FilterBuilt("echoes", 5, SECOND), "filter_builds_total"),
                moves(new CacheEvent.Audited("echoes", false), "audit_checks_total"),
                moves(new CacheEvent.Audited("echoes", true), "audit_checks_total", "audit_mismatches_total"),
                moves(
                        new CacheEvent.Invalidated("echoes", 5, true, SECOND),
                        "invalidations_total{delivered=true}",
                        "invalidation_time_seconds_sum"),
                moves(
                        new CacheEvent.Invalidated("echoes", 5, false, SECOND),
                        "invalidations_total{delivered=false}",
                        "invalidation_time_seconds_sum"),
                moves(new CacheEvent.AcknowledgementMissed("node"), "acknowledgements_missed_total"),
                moves(new CacheEvent.CopiesDropped(), "copies_dropped_total"),
                moves(new CacheEvent.OutageBegan(Backend.LOCK, cause), "backend_outages_total{backend=lock}"));

        application.run(context -> {
            Applications.echoes(context);
            expected.forEach((event, series) -> {
                Map<String, Double> before = scrape(context);
                context.getBean(Statistics.class).on(event);

                assertThat(risenByOne(before, scrape(context)))
                        .as("after %s", event)
                        .containsExactlyInAnyOrderElementsOf(series);
            });
            assertThat(scrape(context))
                    .containsEntry("cacheguard_backend_up{backend=\"lock\"}", 0.0)
                    .containsEntry("cacheguard_backend_up{backend=\"store\"}", 1.0)
                    .doesNotContainKeys("cacheguard_backend_up{backend=\"outbox\"}", "cacheguard_outbox_backlog");
        });
    }

    @Test
    void aScrapeReportsADatabaseThatNeverAnswers() {
        Outbox silent = (Outbox) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Outbox.class},
                (outbox, method, arguments) -> method.getDeclaringClass() == Outbox.class
                        ? new CompletableFuture<>()
                        : method.invoke(this, arguments));

        application
                .withBean(Outbox.class, () -> silent)
                .run(context -> await().untilAsserted(() -> assertThat(scrape(context))
                        .containsEntry("cacheguard_backend_up{backend=\"outbox\"}", 0.0)
                        .containsKey("cacheguard_outbox_backlog")));
    }

    @Test
    void theRegistryAndTheGuardsMayEachNeedTheOtherFirst() {
        String loads = "cacheguard_loads_total{cache=\"echoes\",result=\"success\"}";
        application
                .withUserConfiguration(TaggedFromACache.class)
                .run(context -> assertThat(scrape(context))
                        .containsEntry(loads.replace("result", "region=\"north\",result"), 1.0));
        application.withUserConfiguration(MeteredListener.class).run(context -> {
            Applications.echoes(context).get("k");
            assertThat(scrape(context)).containsEntry(loads, 1.0);
        });
    }

    @Test
    void countingAnAnswerAllocatesNothing() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        Statistics statistics = new Statistics();
        CacheEvent hit = new CacheEvent.Answered("echoes", Source.NEAR, false);
        statistics.on(hit);

        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 100_000; i++) {
            statistics.on(hit);
        }

        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(100_000);
        assertThat(statistics.of("echoes").hits()).isEqualTo(100_001);
    }

    @Test
    void everySourceIsAHitOrAMiss() {
        CacheCounts cache = new CacheCounts("echoes");
        Stream.of(Source.values()).forEach(cache.answers::increment);

        assertThat(cache.hits() + cache.misses()).isEqualTo(Source.values().length);
    }

    private static Map.Entry<CacheEvent, List<String>> moves(CacheEvent event, String... series) {
        return Map.entry(event, List.of(series));
    }

    /** Names the totals and sums without their prefix, their quotes and the tags that all share. */
    private static Stream<String> risenByOne(Map<String, Double> before, Map<String, Double> after) {
        return after.keySet().stream()
                .filter(series ->
                        series.matches("\\w+_(total|sum)\\b.*") && after.get(series) == before.get(series) + 1)
                .map(series -> series.replaceAll("^cacheguard_|(cache|cache_manager|name)=\"\\w+\",?|\"", "")
                        .replace(",}", "}")
                        .replace("{}", ""));
    }

    private static Map<String, Double> scrape(ApplicationContext context) {
        return context.getBean(PrometheusMeterRegistry.class)
                .scrape()
                .lines()
                .filter(line -> line.startsWith("cache"))
                .map(line -> line.split(" ", -1))
                .collect(Collectors.toMap(sample -> sample[0], sample -> Double.valueOf(sample[1])));
    }

    private static List<String> tagKeys(Meter meter) {
        return meter.getId().getTags().stream().map(tag -> tag.getKey()).toList();
    }

    static class TaggedFromACache {
        @Bean
        MeterRegistryCustomizer<MeterRegistry> region(ApplicationContext context) {
            String region = Applications.echoes(context).get("north").orElseThrow();
            return registry -> registry.config().commonTags("region", region);
        }
    }

    static class MeteredListener {
        @Bean
        CacheListener counting(MeterRegistry registry) {
            return event -> registry.counter("events").increment();
        }
    }
}
