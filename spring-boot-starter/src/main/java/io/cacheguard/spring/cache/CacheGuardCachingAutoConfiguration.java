package io.cacheguard.spring.cache;

import static java.util.Objects.requireNonNullElse;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.codec.KeyCodec;
import io.cacheguard.domain.codec.ValueCodecs;
import io.cacheguard.spring.CacheGuardAutoConfiguration;
import io.cacheguard.spring.codec.SpringCodecs;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.aop.Advisor;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.cache.autoconfigure.CacheProperties;
import org.springframework.boot.cache.autoconfigure.RedisCacheManagerBuilderCustomizer;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.cache.CacheManager;
import org.springframework.cache.config.CacheManagementConfigUtils;
import org.springframework.cache.interceptor.BeanFactoryCacheOperationSourceAdvisor;
import org.springframework.cache.interceptor.CacheAspectSupport;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperationSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Primary;
import org.springframework.context.annotation.Role;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.transaction.config.TransactionManagementConfigUtils;

/**
 * Guards every cache of every {@link RedisCacheManager} bean, whether Boot or the application has made it. So all that
 * configures Spring's Redis cache still arrives, and other kinds of cache are left alone.
 */
@AutoConfiguration(
        after = CacheGuardAutoConfiguration.class,
        afterName = {
            "org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration",
            "org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration"
        },
        beforeName = "org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration")
@ConditionalOnBean(CacheGuards.class)
@Import(RedisBeforeJCache.class)
@Conditional(CacheGuardCachingAutoConfiguration.RolloutBegun.class)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
public final class CacheGuardCachingAutoConfiguration {

    private CacheGuardCachingAutoConfiguration() {}

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static GuardedManagers cacheGuardManagers(ListableBeanFactory beans, Environment environment) {
        return new GuardedManagers(beans, Rollout.of(environment));
    }

    @Bean
    static GuardedCaches cacheGuardCaches(
            ObjectProvider<CacheGuards> guards,
            ObjectProvider<TaskDecorator> decorators,
            ValueCodecs codecs,
            ObjectProvider<KeyCodec<Object>> keys) {
        return new GuardedCaches(guards, decorators, codecs, keys.getIfUnique(SpringCodecs::keys));
    }

    /** Without a connection factory Boot would pick an unguarded cache. This manager only carries settings. */
    @Bean
    @ConditionalOnBean(CacheAspectSupport.class)
    @ConditionalOnMissingBean({CacheManager.class, RedisConnectionFactory.class})
    @ConditionalOnProperty(name = "spring.cache.type", havingValue = "redis", matchIfMissing = true)
    static RedisCacheManager cacheManager(
            ObjectProvider<RedisCacheConfiguration> settings,
            ObjectProvider<RedisCacheManagerBuilderCustomizer> customizers,
            Environment environment) {
        CacheProperties properties = Binder.get(environment).bindOrCreate("spring.cache", CacheProperties.class);
        RedisCacheManager.RedisCacheManagerBuilder builder = RedisCacheManager.builder(new LettuceConnectionFactory())
                .cacheDefaults(settings.getIfAvailable(() -> defaults(properties.getRedis())))
                .initialCacheNames(Set.copyOf(properties.getCacheNames()));
        customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
        return builder.build();
    }

    private static RedisCacheConfiguration defaults(CacheProperties.Redis properties) {
        RedisCacheConfiguration defaults = RedisCacheConfiguration.defaultCacheConfig()
                .entryTtl(requireNonNullElse(properties.getTimeToLive(), Duration.ZERO));
        return properties.isCacheNullValues() ? defaults : defaults.disableCachingNullValues();
    }

    static final class RolloutBegun implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return Rollout.of(context.getEnvironment()) != Rollout.OFF;
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBean(name = CacheManagementConfigUtils.CACHE_ADVISOR_BEAN_NAME)
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static class Annotations {

        /** Spring's advisor takes the primary interceptor. */
        @Bean
        @Primary
        @ConditionalOnMissingBean(name = "cacheGuardInterceptor")
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static GuardingInterceptor cacheGuardInterceptor(@Qualifier("cacheInterceptor") CacheInterceptor springs) {
            return new GuardingInterceptor(springs);
        }

        /** Registered after the transaction advisor, and so inside it. */
        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static Advisor cacheGuardWriteAdvisor(CacheOperationSource operations, ConfigurableListableBeanFactory beans) {
            readOutsideTransactions(beans);
            BeanFactoryCacheOperationSourceAdvisor advisor = new BeanFactoryCacheOperationSourceAdvisor();
            advisor.setCacheOperationSource(operations);
            advisor.setAdvice(new WritesInTransaction());
            return advisor;
        }

        @Bean
        @ConditionalOnBean(GuardingInterceptor.class)
        static CachedMethodScan cacheGuardMethodScan(
                ConfigurableListableBeanFactory beans,
                CacheOperationSource operations,
                GuardedCaches caches,
                GuardingInterceptor interceptor) {
            return new CachedMethodScan(beans, operations, caches, interceptor);
        }

        /**
         * Unless the application has ordered them, the advisor that was registered first is outside. That must be the cache's:
         * then a hit takes no connection, and callers share one transaction's load. But the cache overtakes no other
         * advisor, which may be one that checks permissions.
         */
        private static void readOutsideTransactions(ConfigurableListableBeanFactory beans) {
            BeanFactoryCacheOperationSourceAdvisor caching = beans.getBean(
                    CacheManagementConfigUtils.CACHE_ADVISOR_BEAN_NAME, BeanFactoryCacheOperationSourceAdvisor.class);
            List<String> overtaken = Stream.of(beans.getBeanNamesForType(Advisor.class, true, false))
                    .takeWhile(name -> !name.equals(CacheManagementConfigUtils.CACHE_ADVISOR_BEAN_NAME))
                    .filter(name -> !(beans.getSingleton(name) instanceof Ordered advisor
                            && advisor.getOrder() < Ordered.LOWEST_PRECEDENCE))
                    .toList();
            if (overtaken.equals(List.of(TransactionManagementConfigUtils.TRANSACTION_ADVISOR_BEAN_NAME))
                    && caching.getOrder() == Ordered.LOWEST_PRECEDENCE) {
                caching.setOrder(Ordered.LOWEST_PRECEDENCE - 1);
            }
        }
    }
}
