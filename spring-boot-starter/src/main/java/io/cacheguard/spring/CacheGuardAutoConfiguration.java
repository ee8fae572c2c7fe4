package io.cacheguard.spring;

import static java.util.Objects.requireNonNull;

import io.cacheguard.application.CacheCustomizer;
import io.cacheguard.application.CacheDefinition;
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
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.Ordered;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.task.TaskDecorator;

/**
 * Offers {@link CacheGuards} and its parts, if the application has a use for them. A bean of the application's replaces
 * any of them.
 *
 * <p>Every other auto-configuration of the starter is conditional on this one's bean. All have the lowest precedence and
 * name none of Boot's, since naming one in an ordering moves it among Boot's own.
 */
@AutoConfiguration
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
@Conditional(StarterCondition.class)
@EnableConfigurationProperties(CacheGuardProperties.class)
public final class CacheGuardAutoConfiguration {

    private static final Logger LOG = LoggerFactory.getLogger(CacheGuardAutoConfiguration.class);
    private static final Set<String> STARTERS_PARTS =
            Set.of(Adapters.STORE_BEAN, "cacheGuardLocks", "cacheGuardOutbox");

    private final CacheGuardProperties settings;
    private final ConfigurableListableBeanFactory beans;
    private final ConfiguredCaches configured;
    private final Adapters adapters;
    private final Refusals refusals;
    private final NodeShutdown shutdown;

    CacheGuardAutoConfiguration(
            CacheGuardProperties settings,
            ConfigurableListableBeanFactory beans,
            ConfigurableEnvironment environment,
            NodeShutdown shutdown) {
        this.shutdown = shutdown;
        this.settings = settings;
        this.beans = beans;
        this.configured =
                ConfiguredCaches.checked(Spelling.check(Written.allIn(environment), beans.getBeanClassLoader()));
        this.adapters = new Adapters(settings, beans, environment);
        this.refusals = new Refusals(environment);
    }

    @Bean(NodeShutdown.BEAN)
    static NodeShutdown cacheGuardShutdown() {
        return new NodeShutdown();
    }

    @Bean(name = Adapters.STORE_BEAN, destroyMethod = "")
    @ConditionalOnMissingBean
    CacheStore cacheGuardStore() {
        return shutdown.closing(refusals.named(adapters::store));
    }

    @Bean(destroyMethod = "")
    @ConditionalOnMissingBean
    LockProvider cacheGuardLocks(CacheStore store) {
        return shutdown.closing(refusals.named(() -> adapters.locks(store)));
    }

    @Bean
    @ConditionalOnMissingBean
    ValueCodecs cacheGuardCodecs() {
        return adapters.codecs(requireNonNull(beans.getBeanClassLoader()));
    }

    @Bean
    @Lazy(false)
    UnusedSettings cacheGuardUnusedSettings() {
        return new UnusedSettings(configured);
    }

    @Bean(destroyMethod = "")
    @ConditionalOnMissingBean
    CacheGuards cacheGuards(
            CacheStore store,
            LockProvider locks,
            ValueCodecs codecs,
            @Nullable Transactions transactions,
            @Nullable Outbox outbox) {
        CacheGuards.Builder builder = CacheGuards.builder(store, locks)
                .codecs(codecs)
                .transactions(transactions != null ? transactions : Transactions.NONE)
                .backendTimeout(settings.backendTimeoutOrDefault());
        refusals.named(() -> builder.lease(settings.leaseOrDefault()));
        if (outbox != null) {
            builder.outbox(outbox);
        }
        addExtensions(builder);
        adapters.whyInert().ifPresentOrElse(reason -> makeInert(builder, reason), () -> logParts(store, locks, outbox));
        closeBeforeTheApplicationsParts();
        return shutdown.closing(builder.build());
    }

    /** A cache on this node would be shared with no other, so code that start-up could not see must not define one. */
    private void makeInert(CacheGuards.Builder builder, String reason) {
        LOG.warn("CacheGuard guards no cache: {}", reason);
        builder.customizer(new CacheCustomizer() {
            @Override
            public void overrides(CacheDefinition<?, ?> cache) {
                throw adapters.wrongStore(reason);
            }
        });
    }

    /**
     * Spring closes a store, lock or outbox of the application's own at its usual turn, and so it does Redisson's
     * connections, which the store borrows. The guards must not outlive any of these.
     */
    private void closeBeforeTheApplicationsParts() {
        Stream<String> ownParts = Stream.of(CacheStore.class, LockProvider.class, Outbox.class)
                .flatMap(type -> Stream.of(beans.getBeanNamesForType(type, false, false)))
                .filter(part -> !STARTERS_PARTS.contains(part));
        ApplicationRedis redis = adapters.redisOfTheStore();
        Stream.concat(ownParts, redis != null ? redis.borrowedBeans() : Stream.empty())
                .forEach(part -> beans.registerDependentBean(part, NodeShutdown.BEAN));
    }

    private void logParts(CacheStore store, LockProvider locks, @Nullable Outbox outbox) {
        String namespace = adapters.namespaceAsGiven().strip();
        LOG.info(
                "CacheGuard uses {} and {}, with {} and {} outbox",
                store.getClass().getSimpleName(),
                locks.getClass().getSimpleName(),
                namespace.isEmpty() ? "no namespace" : "the namespace '" + namespace + "'",
                outbox != null ? "an" : "no");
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
    @ConditionalOnClass(name = Adapters.SPRING_DATA_REDIS)
    static class Redis {

        @Bean
        @Lazy
        GuardedRedis cacheGuardRedis(CacheGuardAutoConfiguration node) {
            return new GuardedRedis(node.adapters.redisOfTheStore(), node.configured);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.transaction.support.TransactionSynchronizationManager")
    static final class SpringTx {

        private SpringTx() {}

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

        @Configuration(proxyBeanMethods = false)
        @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
        static class Web {

            @Bean
            RequestStarts cacheGuardRequestStarts(ObjectProvider<SpringTransactions> transactions) {
                return new RequestStarts(transactions.getIfAvailable());
            }
        }
    }
}
