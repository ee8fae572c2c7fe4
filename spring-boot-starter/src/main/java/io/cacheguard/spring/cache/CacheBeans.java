package io.cacheguard.spring.cache;

import static java.util.Objects.requireNonNull;

import io.cacheguard.spring.async.ReactiveStarts;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.interceptor.CacheAspectSupport;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationSource;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.cache.interceptor.SimpleCacheResolver;
import org.springframework.cache.support.AbstractCacheManager;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.util.ClassUtils;

/** Finds the application's caches and interceptors as their beans are made, and says at the end of start-up what is guarded. */
final class CacheBeans implements BeanPostProcessor, PriorityOrdered, SmartInitializingSingleton {
    private static final Logger LOG = LoggerFactory.getLogger(CacheBeans.class);

    final GuardedCaches caches;
    private final ConfigurableListableBeanFactory beans;
    private final ReactiveStarts reactiveStarts = new ReactiveStarts();
    private final List<GuardingInterceptor> interceptors = new CopyOnWriteArrayList<>();

    CacheBeans(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        this.caches = new GuardedCaches(beans);
    }

    /** Early, since another post-processor may cause these beans to be made. */
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    /** Before initialization, a bean is not yet behind a proxy. */
    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        switch (bean) {
            case AbstractCacheManager manager -> caches.watch(manager);
            case Cache cache -> caches.writerOf(cache);
            case CacheInterceptor springs
            when bean.getClass() == CacheInterceptor.class -> {
                GuardingInterceptor guarding = new GuardingInterceptor(springs, caches, reactiveStarts);
                guarding.setBeanFactory(beans);
                interceptors.add(guarding);
                return guarding;
            }
            case CacheAspectSupport own ->
                caches.leaveAllToSpring(
                        "the annotations are run by " + own.getClass().getName());
            case ConfigurableTransactionManager manager
            when !(bean instanceof PlatformTransactionManager) ->
                manager.setTransactionExecutionListeners(
                        Stream.concat(Stream.of(reactiveStarts), manager.getTransactionExecutionListeners().stream())
                                .collect(Collectors.toCollection(ArrayList::new)));
            default -> {}
        }
        return bean;
    }

    @Override
    public void afterSingletonsInstantiated() {
        for (GuardingInterceptor interceptor : interceptors) {
            CacheOperationSource operations = requireNonNull(interceptor.getCacheOperationSource());
            for (String name : beans.getBeanDefinitionNames()) {
                try {
                    Class<?> type = typeOf(name);
                    if (type != null
                            && !type.getName().startsWith("org.springframework.")
                            && operations.isCandidateClass(type)) {
                        scan(ClassUtils.getUserClass(type), operations, interceptor);
                    }
                } catch (RuntimeException | LinkageError unseen) {
                    LOG.debug("The caches of bean '{}' are found at their first call", name, unseen);
                }
            }
        }
        caches.start();
    }

    /** A proxy of interfaces does not show the annotations of its target. */
    private @Nullable Class<?> typeOf(String name) {
        Object target =
                beans.getMergedBeanDefinition(name).getAttribute(AutoProxyUtils.ORIGINAL_TARGET_CLASS_ATTRIBUTE);
        return target instanceof Class<?> type ? type : beans.getType(name, false);
    }

    /** No cache is asked for here, since a manager would create it, and perhaps for no tenant. */
    private void scan(Class<?> type, CacheOperationSource operations, GuardingInterceptor interceptor) {
        MethodIntrospector.MetadataLookup<Collection<CacheOperation>> annotations =
                method -> operations.getCacheOperations(method, type);
        MethodIntrospector.selectMethods(type, annotations).forEach((method, found) -> {
            Returned returned = Returned.by(method, type);
            if (!returned.isNothing()) {
                caches.declare(returned.type().getType());
            }
            for (CacheOperation operation : found) {
                CacheManager manager = manager(operation, interceptor);
                operation
                        .getCacheNames()
                        .forEach(cache -> caches.named(cache, manager, operation instanceof CacheableOperation));
            }
        });
    }

    /** Returns null if only a call can tell. */
    private @Nullable CacheManager manager(CacheOperation operation, GuardingInterceptor interceptor) {
        if (!operation.getCacheManager().isEmpty()) {
            return beans.getBean(operation.getCacheManager(), CacheManager.class);
        } else if (!operation.getCacheResolver().isEmpty()) {
            return null;
        }
        CacheResolver resolver = interceptor.getCacheResolver();
        return resolver == null
                ? beans.getBeanProvider(CacheManager.class).getIfUnique()
                : resolver instanceof SimpleCacheResolver simple ? simple.getCacheManager() : null;
    }
}
