package io.cacheguard.spring;

import static java.util.Objects.requireNonNull;

import io.cacheguard.application.CacheCustomizer;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.KeyScope;
import io.cacheguard.domain.codec.ValueCodecs;
import io.cacheguard.domain.event.CacheListener;
import io.cacheguard.domain.event.LoadObserver;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.outbox.Outbox;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.time.Scheduler;
import io.cacheguard.domain.time.Ticker;
import io.cacheguard.domain.transaction.Transactions;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.task.TaskDecorator;

/** Offers {@link CacheGuards} and its parts. A bean of the application's replaces any of them. */
@AutoConfiguration
@EnableConfigurationProperties(CacheGuardProperties.class)
public final class CacheGuardAutoConfiguration {

    private static final Logger LOG = LoggerFactory.getLogger(CacheGuardAutoConfiguration.class);

    private final CacheGuardProperties settings;
    private final ConfigurableBeanFactory beans;
    private final ConfiguredCaches configured;
    private final Adapters adapters;
    private final Refusals refusals;

    CacheGuardAutoConfiguration(
            CacheGuardProperties settings, ConfigurableBeanFactory beans, ConfigurableEnvironment environment) {
        this.settings = settings;
        this.beans = beans;
        this.configured =
                ConfiguredCaches.checked(Spelling.check(Written.allIn(environment), beans.getBeanClassLoader()));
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
        return adapters.codecs(requireNonNull(beans.getBeanClassLoader()));
    }

    @Bean
    @ConditionalOnMissingBean(Transactions.class)
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static SpringTransactions cacheGuardTransactions(BeanFactory beans) {
        return new SpringTransactions(Adapters.ticker(beans));
    }

    @Bean
    static TransactionStarts cacheGuardTransactionStarts(ObjectProvider<SpringTransactions> transactions) {
        return new TransactionStarts(transactions);
    }

    @Bean
    @Lazy(false)
    UnusedSettings cacheGuardUnusedSettings() {
        return new UnusedSettings(configured);
    }

    @Bean
    @ConditionalOnMissingBean
    CacheGuards cacheGuards(
            CacheStore store,
            LockProvider locks,
            ValueCodecs codecs,
            Transactions transactions,
            @Nullable Outbox outbox) {
        CacheGuards.Builder builder = CacheGuards.builder(store, locks)
                .codecs(codecs)
                .transactions(transactions)
                .backendTimeout(settings.backendTimeoutOrDefault());
        refusals.named(() -> builder.lease(settings.leaseOrDefault()));
        if (outbox != null) {
            builder.outbox(outbox);
        }
        addExtensions(builder);
        String namespace = adapters.namespaceAsGiven().strip();
        LOG.info(
                "CacheGuard uses {} and {}, with {} and {} outbox",
                store.getClass().getSimpleName(),
                locks.getClass().getSimpleName(),
                namespace.isEmpty() ? "no namespace" : "the namespace '" + namespace + "'",
                outbox != null ? "an" : "no");
        return builder.build();
    }

    private void addExtensions(CacheGuards.Builder builder) {
        KeyScope keyScope = beans.getBeanProvider(KeyScope.class).getIfAvailable(() -> KeyScope.NONE);
        builder.keyScope(keyScope);
        beans.getBeanProvider(TaskDecorator.class).ifUnique(decorator -> builder.context(decorator::decorate));
        beans.getBeanProvider(LoadObserver.class).ifAvailable(builder::observer);
        beans.getBeanProvider(CacheListener.class).orderedStream().forEach(builder::listener);
        beans.getBeanProvider(CacheCustomizer.class).orderedStream().forEach(builder::customizer);
        // Last, so that whoever deploys the application has the last word.
        builder.customizer(configured.customizer(keyScope));

        Ticker ticker = beans.getBeanProvider(Ticker.class).getIfAvailable();
        Scheduler scheduler = beans.getBeanProvider(Scheduler.class).getIfAvailable();
        if (ticker != null && scheduler != null) {
            builder.time(ticker, scheduler);
        } else if (ticker != null || scheduler != null) {
            throw new IllegalStateException(
                    "To replace CacheGuard's clock takes both a Ticker bean and a Scheduler bean, such as one FakeClock");
        }
    }

    @Bean
    WarmUp cacheGuardWarmUp(ObjectProvider<CacheGuards> guards) {
        return new WarmUp(guards, settings.warmUpTimeoutOrDefault());
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.data.redis.connection.RedisConnectionFactory")
    static class Redis {

        @Bean
        @Lazy
        GuardedRedis cacheGuardRedis(CacheGuardAutoConfiguration node, ConfigurableListableBeanFactory beans) {
            boolean onRedis = node.settings.store() == CacheGuardProperties.Store.REDIS
                    && beans.containsBeanDefinition("cacheGuardStore");
            return new GuardedRedis(onRedis ? new ApplicationRedis(beans) : null, node.configured);
        }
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
