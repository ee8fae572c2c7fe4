package io.cacheguard.spring.operations;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.event.CacheEvent.Backend;
import io.cacheguard.spring.operations.Statistics.NodeCount;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Binds the node's meters, and each cache's as it is defined. All of them read memory, so a scrape waits for no backend. */
final class NodeMeters implements MeterBinder {
    private final Statistics statistics;
    private final Supplier<CacheGuards> lateGuards;
    private final Predicate<String> meteredBySpring;

    /** The guards are asked for last, since their data source may need the registry. */
    NodeMeters(Statistics statistics, Supplier<CacheGuards> lateGuards, Predicate<String> meteredBySpring) {
        this.meteredBySpring = meteredBySpring;
        this.statistics = statistics;
        this.lateGuards = lateGuards;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        CacheGuards guards = lateGuards.get();
        counter(
                        "acknowledgements.missed",
                        "Writes that waited for a node's lease to end",
                        NodeCount.MISSED_ACKNOWLEDGEMENTS)
                .register(registry);
        counter("copies.dropped", "Times that all near copies were dropped", NodeCount.COPIES_DROPPED)
                .register(registry);
        Gauge.builder("cacheguard.nodes", () -> guards.status().members().size())
                .description("Nodes that hold a lease")
                .register(registry);
        bind(Backend.STORE, registry);
        bind(Backend.LOCK, registry);
        if (guards.status().outboxBacklog().isPresent()) {
            bind(Backend.OUTBOX, registry);
            counter("outbox.relayed", "Outbox rows delivered for their writers", NodeCount.RELAYED_ROWS)
                    .register(registry);
            Gauge.builder(
                            "cacheguard.outbox.backlog",
                            () -> guards.status().outboxBacklog().orElse(0))
                    .description("Outbox rows at the last look")
                    .register(registry);
        }
        statistics.follow(cache -> guards.caches().stream()
                .filter(admin -> admin.name().equals(cache.name))
                .map(admin -> new CacheMeters(cache, admin))
                .forEach(meters -> {
                    if (meteredBySpring.test(cache.name)) {
                        meters.bindImplementationSpecificMetrics(registry);
                    } else {
                        meters.bindTo(registry);
                    }
                }));
    }

    private void bind(Backend backend, MeterRegistry registry) {
        Gauge.builder("cacheguard.backend.up", () -> statistics.isUp(backend) ? 1 : 0)
                .description("1 while the backend answers")
                .tag("backend", Names.of(backend))
                .register(registry);
        FunctionCounter.builder("cacheguard.backend.outages", statistics.outages, outages -> outages.get(backend))
                .description("Times that the backend stopped answering")
                .tag("backend", Names.of(backend))
                .register(registry);
    }

    private FunctionCounter.Builder<?> counter(String name, String description, NodeCount count) {
        return FunctionCounter.builder("cacheguard." + name, statistics.node, counts -> counts.get(count))
                .description(description);
    }
}
