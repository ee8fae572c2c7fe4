package io.cacheguard.spring.cache;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.support.AbstractCacheManager;
import org.springframework.cache.support.CompositeCacheManager;
import org.springframework.cache.support.SimpleCacheManager;
import org.springframework.cache.transaction.TransactionAwareCacheDecorator;
import org.springframework.cache.transaction.TransactionAwareCacheManagerProxy;
import org.springframework.core.PriorityOrdered;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.util.ReflectionUtils;

/** Makes cache managers give guarded caches in place of Redis ones. They keep their class, so that injection still works. */
final class GuardedManagers implements BeanPostProcessor, PriorityOrdered, SmartInitializingSingleton {
    private static final Logger LOG = LoggerFactory.getLogger(GuardedManagers.class);

    /** Those that may hold Redis caches which are no other bean's. */
    private static final List<Class<?>> KINDS = List.of(
            RedisCacheManager.class,
            CompositeCacheManager.class,
            SimpleCacheManager.class,
            TransactionAwareCacheManagerProxy.class);

    /** A manager may give each tenant another cache for one name. */
    private record Identity(String name, RedisCacheConfiguration settings, Object writer) {}

    private final ListableBeanFactory beans;
    private final Rollout rollout;
    private final RedisAddresses addresses;

    GuardedManagers(ListableBeanFactory beans, Rollout rollout) {
        this.beans = beans;
        this.rollout = rollout;
        this.addresses = new RedisAddresses(beans);
    }

    /** Early, since another post-processor may cause a manager to be made. */
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (!(bean instanceof CacheManager manager)) {
            return bean;
        } else if (KINDS.stream().noneMatch(kind -> kind.isInstance(bean))) {
            LOG.atLevel(isRedissons(bean) ? Level.WARN : Level.INFO)
                    .log(
                            "The caches of '{}', a {}, are not guarded",
                            name,
                            bean.getClass().getSimpleName());
            return bean;
        } else if (Modifier.isFinal(bean.getClass().getModifiers())) {
            throw new TakeoverRefusedException("the cache manager '%s'".formatted(name), "its class is final");
        }
        LOG.info(
                "The Redis caches of '{}' are guarded{}",
                name,
                rollout == Rollout.DONE ? "" : ", at the rollout step " + rollout);
        return guarding(manager);
    }

    /** A setting that cannot be honoured stops the application now, even if only a call will name a cache that has it. */
    @Override
    public void afterSingletonsInstantiated() {
        for (CacheManager manager : beans.getBeanProvider(CacheManager.class)) {
            if (goesByName(manager)) {
                manager.getCacheNames().forEach(manager::getCache);
            }
            if (AopProxyUtils.getSingletonTarget(manager) instanceof RedisCacheManager redis) {
                checkDefaults(redis);
            }
        }
    }

    /** Tells whether it is one of Spring's Redis managers as it comes, which has one cache for a name whoever asks. */
    static boolean goesByName(@Nullable CacheManager manager) {
        return manager != null && AopProxyUtils.ultimateTargetClass(manager) == RedisCacheManager.class;
    }

    static boolean isRedissons(Object cacheOrManager) {
        return cacheOrManager.getClass().getName().startsWith("org.redisson.");
    }

    static Cache undecorated(Cache cache) {
        return cache instanceof TransactionAwareCacheDecorator decorator ? decorator.getTargetCache() : cache;
    }

    private Object guarding(CacheManager manager) {
        Map<Identity, Cache> guarded = new ConcurrentHashMap<>();
        ProxyFactory proxy = new ProxyFactory(manager);
        proxy.setProxyTargetClass(true);
        proxy.addAdvice((MethodInterceptor) call -> {
            if (call.getMethod().getName().equals("resetCaches")) {
                guarded.values().forEach(Cache::clear);
                // Its own way is to search Redis for keys, or to flush it.
                return manager instanceof RedisCacheManager ? null : call.proceed();
            }
            Object result = call.proceed();
            if (!(result instanceof Cache cache && undecorated(cache) instanceof RedisCache redis)) {
                return result;
            }
            Identity identity = new Identity(redis.getName(), redis.getCacheConfiguration(), redis.getNativeCache());
            // Not computed inside the map, since it may create beans that ask for caches.
            if (!guarded.containsKey(identity)) {
                guarded.putIfAbsent(identity, guard(cache, redis));
            }
            return guarded.get(identity);
        });
        return proxy.getProxy(manager.getClass().getClassLoader());
    }

    private Cache guard(Cache springs, RedisCache redis) {
        GuardedCache guarded = new GuardedCache(beans.getBean(GuardedCaches.class)
                .view(RedisSettings.of(redis, addresses), rollout == Rollout.SWITCH ? new FormerCache(redis) : null));
        return rollout == Rollout.PREPARE ? new PreparingCache(springs, guarded) : guarded;
    }

    /** Only this protected method makes a cache without registering it. */
    private void checkDefaults(RedisCacheManager manager) {
        Method missing =
                requireNonNull(ReflectionUtils.findMethod(AbstractCacheManager.class, "getMissingCache", String.class));
        ReflectionUtils.makeAccessible(missing);
        if (ReflectionUtils.invokeMethod(missing, manager, "default") instanceof RedisCache sample) {
            RedisSettings.of(sample, addresses);
        }
    }
}
