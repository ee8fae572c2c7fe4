package io.cacheguard.spring.operations;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.spring.CacheGuardAutoConfiguration;
import io.cacheguard.spring.CacheVerdicts;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;

/** Offers the actuator endpoint {@code cacheguard}, once the application exposes it. */
@AutoConfiguration(after = CacheGuardAutoConfiguration.class)
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
@ConditionalOnBean(CacheGuardAutoConfiguration.class)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnAvailableEndpoint(CacheGuardEndpoint.class)
@ConditionalOnSingleCandidate(CacheGuards.class)
@Import(Statistics.class)
public final class CacheGuardEndpointAutoConfiguration {
    CacheGuardEndpointAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean(name = "cacheGuardEndpoint")
    CacheGuardEndpoint cacheGuardEndpoint(
            CacheGuards guards,
            Statistics statistics,
            CacheStore store,
            LockProvider locks,
            ObjectProvider<CacheVerdicts> verdicts) {
        return new CacheGuardEndpoint(
                guards, statistics, BackendNames.of(store, locks), verdicts.getIfAvailable(() -> List::of));
    }
}
