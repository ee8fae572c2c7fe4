package io.cacheguard.spring.operations;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.spring.CacheGuardAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.health.actuate.endpoint.StatusAggregator;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/** Offers the health indicator {@code cacheGuard}, and gives its status {@code DEGRADED} a rank. */
@AutoConfiguration(
        after = CacheGuardAutoConfiguration.class,
        beforeName = "org.springframework.boot.health.autoconfigure.actuate.endpoint.HealthEndpointAutoConfiguration")
@ConditionalOnClass(HealthIndicator.class)
@ConditionalOnEnabledHealthIndicator("cacheguard")
@ConditionalOnBean(CacheGuards.class)
@Import(Statistics.class)
public final class CacheGuardHealthAutoConfiguration {

    CacheGuardHealthAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean(name = "cacheGuardHealthIndicator")
    BackendHealth cacheGuardHealthIndicator(Statistics statistics, CacheStore store, LockProvider locks) {
        return new BackendHealth(statistics, BackendNames.of(store, locks));
    }

    /** Boot's default order would ignore a status that it does not know. An application's own order is kept. */
    @Bean
    @ConditionalOnMissingBean
    StatusAggregator cacheGuardStatusAggregator(Environment environment) {
        return Binder.get(environment)
                .bind("management.endpoint.health.status.order", String[].class)
                .map(StatusAggregator::of)
                .orElseGet(() -> StatusAggregator.of(
                        Status.DOWN, Status.OUT_OF_SERVICE, BackendHealth.DEGRADED, Status.UP, Status.UNKNOWN));
    }
}
