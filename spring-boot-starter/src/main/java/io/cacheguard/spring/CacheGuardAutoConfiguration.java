package io.cacheguard.spring;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.application.codec.JsonCodecs;
import io.cacheguard.domain.codec.ValueCodecs;
import io.cacheguard.domain.event.CacheListener;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.outbox.Outbox;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.time.Ticker;
import io.cacheguard.domain.transaction.Transactions;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.core.task.TaskDecorator;

/** Offers {@link CacheGuards} and its parts. A bean of the application's replaces any of them. */
@AutoConfiguration
@EnableConfigurationProperties(CacheGuardProperties.class)
public final class CacheGuardAutoConfiguration {

    private static final Logger LOG = LoggerFactory.getLogger(CacheGuardAutoConfiguration.class);

    private final CacheGuardProperties settings;
    private final Adapters adapters;
    private final Refusals refusals;

    CacheGuardAutoConfiguration(CacheGuardProperties settings, BeanFactory beans, Environment environment) {
        this.settings = settings;
        this.adapters = new Adapters(settings, beans, environment);
        this.refusals = new Refusals(environment);
    }

    @Bean
    @ConditionalOnMissingBean
    CacheStore cacheGuardStore() {
        return refusals.named(adapters::store);
    }

    @Bean
    @ConditionalOnMissingBean
    LockProvider cacheGuardLocks(CacheStore store) {
        return refusals.named(() -> adapters.locks(store));
    }

    @Bean
    @ConditionalOnMissingBean
    ValueCodecs cacheGuardCodecs() {
        return new JsonCodecs();
    }

    @Bean
    @ConditionalOnMissingBean(Transactions.class)
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static SpringTransactions cacheGuardTransactions() {
        return new SpringTransactions(Ticker.system());
    }

    @Bean
    static TransactionStarts cacheGuardTransactionStarts(ObjectProvider<SpringTransactions> transactions) {
        return new TransactionStarts(transactions);
    }

    @Bean
    @ConditionalOnMissingBean
    CacheGuards cacheGuards(
            CacheStore store,
            LockProvider locks,
            ValueCodecs codecs,
            Transactions transactions,
            @Nullable Outbox outbox,
            ObjectProvider<TaskDecorator> decorators,
            ObjectProvider<CacheListener> listeners) {
        CacheGuards.Builder builder = CacheGuards.builder(store, locks)
                .codecs(codecs)
                .transactions(transactions)
                .backendTimeout(settings.backendTimeoutOrDefault());
        refusals.named(() -> builder.lease(settings.leaseOrDefault()));
        decorators.ifUnique(decorator -> builder.context(decorator::decorate));
        if (outbox != null) {
            builder.outbox(outbox);
        }
        listeners.orderedStream().forEach(builder::listener);
        String namespace = adapters.namespaceAsGiven().strip();
        LOG.info(
                "CacheGuard uses {} and {}, with {} and {} outbox",
                store.getClass().getSimpleName(),
                locks.getClass().getSimpleName(),
                namespace.isEmpty() ? "no namespace" : "the namespace '" + namespace + "'",
                outbox != null ? "an" : "no");
        return builder.build();
    }

    @Bean
    WarmUp cacheGuardWarmUp(ObjectProvider<CacheGuards> guards) {
        return new WarmUp(guards, settings.warmUpTimeoutOrDefault());
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static class Web {

        @Bean
        RequestStarts cacheGuardRequestStarts(ObjectProvider<SpringTransactions> transactions) {
            return new RequestStarts(transactions.getIfAvailable());
        }
    }
}
