package io.cacheguard.spring.operations;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.spring.CacheGuardAutoConfiguration;
import org.springframework.beans.factory.annotation.AnnotatedBeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.health.actuate.endpoint.StatusAggregator;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Primary;
import org.springframework.core.Ordered;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Offers the health indicator {@code cacheGuard}, and gives its status {@code DEGRADED} a rank. */
@AutoConfiguration(after = CacheGuardAutoConfiguration.class)
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
@ConditionalOnClass(HealthIndicator.class)
@ConditionalOnEnabledHealthIndicator("cacheguard")
@ConditionalOnBean({CacheGuardAutoConfiguration.class, CacheGuards.class})
@Import(Statistics.class)
public final class CacheGuardHealthAutoConfiguration {

    CacheGuardHealthAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean(name = "cacheGuardHealthIndicator")
    BackendHealth cacheGuardHealthIndicator(Statistics statistics, CacheStore store, LockProvider locks) {
        return new BackendHealth(statistics, BackendNames.of(store, locks));
    }

    /** Boot's default order would ignore a status that it does not know. This one ranks it just above {@code UP}. */
    @Bean
    @Primary
    @Conditional(BootsDefaultOrder.class)
    StatusAggregator cacheGuardStatusAggregator() {
        return statuses -> {
            Status worst = StatusAggregator.getDefault().getAggregateStatus(statuses);
            boolean nothingWorse = worst.equals(Status.UP) || worst.equals(Status.UNKNOWN);
            return nothingWorse && statuses.contains(BackendHealth.DEGRADED) ? BackendHealth.DEGRADED : worst;
        };
    }

    /** Matches if Boot has made the aggregator, and the application has given it no order of its own. */
    static final class BootsDefaultOrder implements Condition {
        private static final String BOOTS = "healthStatusAggregator";

        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return context.getRegistry().containsBeanDefinition(BOOTS)
                    && context.getRegistry().getBeanDefinition(BOOTS) instanceof AnnotatedBeanDefinition bean
                    && bean.getFactoryMethodMetadata() != null
                    && bean.getFactoryMethodMetadata().getDeclaringClassName().startsWith("org.springframework.boot.")
                    && !Binder.get(context.getEnvironment())
                            .bind("management.endpoint.health.status.order", String[].class)
                            .isBound();
        }
    }
}
