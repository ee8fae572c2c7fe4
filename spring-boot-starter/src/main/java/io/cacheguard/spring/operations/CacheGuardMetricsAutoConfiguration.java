package io.cacheguard.spring.operations;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.event.LoadObserver;
import io.cacheguard.spring.CacheGuardAutoConfiguration;
import io.cacheguard.spring.CacheVerdicts;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;

/** Offers the meters, and an observation around each load, to the registries that the application has. */
@AutoConfiguration(after = CacheGuardAutoConfiguration.class)
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
@ConditionalOnBean(CacheGuardAutoConfiguration.class)
@ConditionalOnSingleCandidate(CacheGuards.class)
public final class CacheGuardMetricsAutoConfiguration {
    CacheGuardMetricsAutoConfiguration() {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterRegistry.class)
    @Import(Statistics.class)
    static class Meters {
        @Bean
        @ConditionalOnMissingBean(name = "cacheGuardMeters")
        NodeMeters cacheGuardMeters(
                Statistics statistics, ObjectProvider<CacheGuards> guards, ObjectProvider<CacheVerdicts> verdicts) {
            return new NodeMeters(
                    statistics,
                    guards::getObject,
                    cache -> verdicts.stream().anyMatch(known -> known.hasSpringsMeters(cache)));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ObservationRegistry.class)
    static class Observations {
        @Bean
        @ConditionalOnMissingBean(LoadObserver.class)
        ObservedLoads cacheGuardLoadObserver(ObjectProvider<ObservationRegistry> registries) {
            return new ObservedLoads(registries);
        }
    }
}
