package io.cacheguard.spring.operations;

import io.cacheguard.domain.event.CacheEvent.Backend;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;

/** Degraded while a backend is away. Never down, since calls go on without it, and never slow, since it asks none. */
final class BackendHealth implements HealthIndicator {
    static final Status DEGRADED = new Status("DEGRADED");

    private final Statistics statistics;
    private final BackendNames names;

    BackendHealth(Statistics statistics, BackendNames names) {
        this.statistics = statistics;
        this.names = names;
    }

    @Override
    public Health health() {
        List<String> away = Stream.of(Backend.values())
                .filter(backend -> !statistics.isUp(backend))
                .map(Names::of)
                .toList();
        Health.Builder health =
                away.isEmpty() ? Health.up() : Health.status(DEGRADED).withDetail("away", away);
        return health.withDetail("store", names.store())
                .withDetail("lock", names.lock())
                .build();
    }
}
