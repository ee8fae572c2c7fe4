package io.cacheguard.spring.cache;

import java.util.Collection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationSource;
import org.springframework.cache.interceptor.SimpleCacheResolver;
import org.springframework.core.MethodIntrospector;
import org.springframework.util.ClassUtils;

/**
 * Defines the caches that annotations name, at the start. So a setting that cannot be honoured stops the application there, and
 * each cache knows the types of all its methods.
 */
record CachedMethodScan(
        ConfigurableListableBeanFactory beans,
        CacheOperationSource operations,
        GuardedCaches caches,
        GuardingInterceptor interceptor)
        implements SmartInitializingSingleton {

    @Override
    public void afterSingletonsInstantiated() {
        for (String name : beans.getBeanDefinitionNames()) {
            Class<?> type = typeOf(name);
            if (type != null
                    && !type.getName().startsWith("org.springframework.")
                    && operations.isCandidateClass(type)) {
                scan(ClassUtils.getUserClass(type));
            }
        }
    }

    /** A proxy of interfaces does not show the annotations of its target. */
    private @Nullable Class<?> typeOf(String name) {
        Object target = beans.getBeanDefinition(name).isAbstract()
                ? null
                : beans.getMergedBeanDefinition(name).getAttribute(AutoProxyUtils.ORIGINAL_TARGET_CLASS_ATTRIBUTE);
        return target instanceof Class<?> type ? type : beans.getType(name, false);
    }

    private void scan(Class<?> type) {
        MethodIntrospector.MetadataLookup<Collection<CacheOperation>> annotations =
                method -> operations.getCacheOperations(method, type);
        MethodIntrospector.selectMethods(type, annotations)
                .forEach((method, found) -> found.forEach(operation -> define(operation, Returned.by(method, type))));
    }

    private void define(CacheOperation operation, Returned returned) {
        CacheManager manager = manager(operation);
        for (String cache : operation.getCacheNames()) {
            if (!(operation instanceof CacheEvictOperation)) {
                caches.declare(cache, returned.type());
            }
            if (manager != null) {
                cacheOf(manager, cache).ifPresent(interceptor::warnIfUnguarded);
            }
        }
    }

    private static Optional<Cache> cacheOf(CacheManager manager, String name) {
        try {
            return Optional.ofNullable(manager.getCache(name));
        } catch (RuntimeException failure) {
            if (failure instanceof TakeoverRefusedException || GuardedManagers.goesByName(manager)) {
                throw failure;
            }
            // A manager of the application's may answer only a caller that has a tenant.
            return Optional.empty();
        }
    }

    /** Returns null if only a call can tell. */
    private @Nullable CacheManager manager(CacheOperation operation) {
        if (!operation.getCacheManager().isEmpty()) {
            return beans.containsBean(operation.getCacheManager())
                    ? beans.getBean(operation.getCacheManager(), CacheManager.class)
                    : null;
        }
        return operation.getCacheResolver().isEmpty()
                        && interceptor.getCacheResolver() instanceof SimpleCacheResolver simple
                ? simple.getCacheManager()
                : null;
    }
}
