package io.cacheguard.spring.cache;

import java.util.Collection;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.cache.CacheManager;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheInterceptor;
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
        ListableBeanFactory beans, CacheOperationSource operations, GuardedCaches caches, CacheInterceptor interceptor)
        implements SmartInitializingSingleton {

    @Override
    public void afterSingletonsInstantiated() {
        for (String name : beans.getBeanDefinitionNames()) {
            Class<?> type = beans.getType(name, false);
            if (type != null
                    && !type.getName().startsWith("org.springframework.")
                    && operations.isCandidateClass(type)) {
                scan(ClassUtils.getUserClass(type));
            }
        }
        beans.getBeanProvider(CacheManager.class)
                .forEach(manager -> manager.getCacheNames().forEach(manager::getCache));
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
                manager.getCache(cache);
            }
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
