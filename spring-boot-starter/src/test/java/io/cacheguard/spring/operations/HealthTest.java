package io.cacheguard.spring.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheguard.domain.event.CacheEvent.Backend;
import io.cacheguard.domain.event.CacheEvent.OutageBegan;
import io.cacheguard.domain.event.CacheEvent.OutageEnded;
import io.cacheguard.spring.Applications;
import io.cacheguard.testkit.server.RedisServer;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.boot.health.actuate.endpoint.StatusAggregator;
import org.springframework.boot.health.autoconfigure.actuate.endpoint.HealthEndpointAutoConfiguration;
import org.springframework.boot.health.autoconfigure.registry.HealthContributorRegistryAutoConfiguration;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

final class HealthTest {

    private static final AutoConfigurations HEALTH = AutoConfigurations.of(
            CacheGuardHealthAutoConfiguration.class,
            HealthEndpointAutoConfiguration.class,
            HealthContributorRegistryAutoConfiguration.class);
    private static final Status DEGRADED = new Status("DEGRADED");

    private final ApplicationContextRunner application = Applications.LOCAL
            .withConfiguration(HEALTH)
            .withPropertyValues("management.endpoints.web.exposure.include=health");

    @Test
    void anIdleApplicationIsDegradedWhileRedisIsFrozen() {
        try (RedisServer redis = RedisServer.start()) {
            Applications.on(redis)
                    .withConfiguration(HEALTH)
                    .withPropertyValues("spring.application.name=shop")
                    .run(context -> {
                        BackendHealth indicator = context.getBean(BackendHealth.class);
                        Applications.echoes(context).get("k");
                        await().until(() -> indicator.health().getStatus().equals(Status.UP));

                        redis.freeze();
                        try {
                            await().until(() -> indicator.health().getStatus().equals(DEGRADED));
                            assertThat(indicator.health().getDetails()).containsEntry("away", List.of("store"));
                        } finally {
                            redis.thaw();
                        }

                        await().until(() -> indicator.health().getStatus().equals(Status.UP));
                    });
        }
    }

    @Test
    void eachBackendIsAwayUntilItsOwnOutageEnds() {
        Statistics statistics = new Statistics();
        BackendHealth indicator = new BackendHealth(statistics, new BackendNames("store", "lock"));
        for (Backend backend : Backend.values()) {
            statistics.on(new OutageBegan(backend, new IOException()));
        }

        statistics.on(new OutageEnded(Backend.STORE));

        assertThat(indicator.health().getStatus()).isEqualTo(DEGRADED);
        assertThat(indicator.health().getDetails()).containsEntry("away", List.of("lock", "outbox"));
    }

    @Test
    void theDetailsNameTheStoreAndTheLock() {
        application.run(context -> assertThat(
                        context.getBean(BackendHealth.class).health().getDetails())
                .isEqualTo(Map.of("store", "LocalStore", "lock", "LocalLocks")));
    }

    @Test
    void degradedIsWorseThanUpAndHidesNothingWorse() {
        application.run(context -> {
            StatusAggregator overall = context.getBean(StatusAggregator.class);
            assertThat(overall.getAggregateStatus(Status.UP, DEGRADED)).isEqualTo(DEGRADED);
            assertThat(overall.getAggregateStatus(Status.DOWN, DEGRADED)).isEqualTo(Status.DOWN);
            assertThat(overall.getAggregateStatus(Status.OUT_OF_SERVICE, DEGRADED))
                    .isEqualTo(Status.OUT_OF_SERVICE);
        });
    }

    @Test
    void theApplicationsOrderOfStatusesIsKept() {
        application
                .withPropertyValues("management.endpoint.health.status.order=down, up, degraded")
                .run(context -> assertThat(
                                context.getBean(StatusAggregator.class).getAggregateStatus(Status.UP, DEGRADED))
                        .isEqualTo(Status.UP));
    }

    @Test
    void theEndpointReportsDegraded() {
        application.run(context -> {
            context.getBean(Statistics.class).on(new OutageBegan(Backend.STORE, new IOException()));
            assertThat(context.getBean(HealthEndpoint.class).health().getStatus())
                    .isEqualTo(DEGRADED);
        });
    }

    @Test
    void theApplicationsAggregatorIsKeptEvenUnderBootsName() {
        StatusAggregator own = _ -> Status.UP;
        application
                .withBean("healthStatusAggregator", StatusAggregator.class, () -> own)
                .run(context ->
                        assertThat(context.getBean(StatusAggregator.class)).isSameAs(own));
    }

    @Test
    void theIndicatorCanBeTurnedOff() {
        application
                .withPropertyValues("management.health.cacheguard.enabled=false")
                .run(context -> assertThat(context).doesNotHaveBean(BackendHealth.class));
    }
}
