package io.cacheguard.spring.operations;

import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.event.CacheEvent.Backend;
import io.cacheguard.domain.event.CacheListener;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;

/** Degraded while a backend is away. Never down, since calls go on without it, and never slow, since it asks none. */
final class BackendHealth implements HealthIndicator, CacheListener {

    static final Status DEGRADED = new Status("DEGRADED");

    private final Set<Backend> away = ConcurrentHashMap.newKeySet();

    @Override
    public void on(CacheEvent event) {
        if (event instanceof CacheEvent.OutageBegan outage) {
            away.add(outage.backend());
        } else if (event instanceof CacheEvent.OutageEnded outage) {
            away.remove(outage.backend());
        }
    }

    @Override
    public Health health() {
        List<String> names = away.stream()
                .sorted()
                .map(backend -> backend.name().toLowerCase(Locale.ROOT))
                .toList();
        return names.isEmpty()
                ? Health.up().build()
                : Health.status(DEGRADED).withDetail("away", names).build();
    }
}
