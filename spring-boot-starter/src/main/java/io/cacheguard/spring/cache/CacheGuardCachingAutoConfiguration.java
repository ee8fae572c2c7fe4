package io.cacheguard.spring.cache;

import io.cacheguard.domain.outbox.Outbox;
import io.cacheguard.spring.CacheGuardAutoConfiguration;
import io.cacheguard.spring.CacheGuardOutboxAutoConfiguration;
import io.cacheguard.spring.CacheVerdicts;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.Advisor;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.cache.config.CacheManagementConfigUtils;
import org.springframework.cache.interceptor.BeanFactoryCacheOperationSourceAdvisor;
import org.springframework.cache.interceptor.CacheOperationSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Role;
import org.springframework.core.Ordered;
import org.springframework.data.redis.cache.RedisCache;

/** Guards the application's Redis caches, whoever has made them. It defines no cache manager and orders no advisor. */
@AutoConfiguration(after = {CacheGuardAutoConfiguration.class, CacheGuardOutboxAutoConfiguration.class})
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
@ConditionalOnClass(RedisCache.class)
@ConditionalOnBean(CacheGuardAutoConfiguration.class)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
public final class CacheGuardCachingAutoConfiguration {

    private CacheGuardCachingAutoConfiguration() {}

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static CacheBeans cacheGuardCacheBeans(ConfigurableListableBeanFactory beans) {
        return new CacheBeans(beans);
    }

    @Bean
    static CacheVerdicts cacheGuardVerdicts(CacheBeans beans) {
        return beans.caches.table;
    }

    /**
     * Registered after the transaction advisor, and so inside it. With the cache's advice outside, a method's writes come after its
     * commit. This lets their outbox rows be written before.
     */
    @Bean
    @ConditionalOnBean(value = Outbox.class, name = CacheManagementConfigUtils.CACHE_ADVISOR_BEAN_NAME)
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Advisor cacheGuardOutboxAdvisor(@Qualifier("cacheOperationSource") CacheOperationSource operations) {
        BeanFactoryCacheOperationSourceAdvisor advisor = new BeanFactoryCacheOperationSourceAdvisor();
        advisor.setCacheOperationSource(operations);
        advisor.setAdvice((MethodInterceptor) invocation -> {
            Object result = invocation.proceed();
            if (Call.current() instanceof AnnotatedCall call) {
                call.returnedInside(invocation.getMethod(), result);
            }
            return result;
        });
        return advisor;
    }
}
