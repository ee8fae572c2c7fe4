package io.cacheguard.spring.cache;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.support.CompositeCacheManager;
import org.springframework.cache.transaction.TransactionAwareCacheDecorator;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheManager;

/** Makes cache managers give guarded caches in place of Redis ones. They keep their class, so that injection still works. */
final class GuardedManagers implements BeanPostProcessor {

    private static final Logger LOG = LoggerFactory.getLogger(GuardedManagers.class);

    private final ObjectProvider<GuardedCaches> caches;
    private final Rollout rollout;

    GuardedManagers(ObjectProvider<GuardedCaches> caches, Rollout rollout) {
        this.caches = caches;
        this.rollout = rollout;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (rollout == Rollout.OFF || !(bean instanceof RedisCacheManager || bean instanceof CompositeCacheManager)) {
            if (bean instanceof CacheManager) {
                LOG.info(
                        "The caches of '{}', a {}, are not guarded",
                        name,
                        bean.getClass().getSimpleName());
            }
            return bean;
        }
        LOG.info(
                "The Redis caches of '{}' are guarded{}",
                name,
                rollout == Rollout.DONE ? "" : ", at the rollout step " + rollout);
        CacheManager manager = (CacheManager) bean;
        Map<String, Cache> guarded = new ConcurrentHashMap<>();
        ProxyFactory proxy = new ProxyFactory(manager);
        proxy.setProxyTargetClass(true);
        proxy.addAdvice((MethodInterceptor) call -> {
            if (call.getMethod().getName().equals("resetCaches")) {
                guarded.values().forEach(Cache::clear);
            }
            Object result = call.proceed();
            return result instanceof Cache cache && redisCacheIn(cache) != null
                    ? guarded.computeIfAbsent(cache.getName(), unused -> guard(cache))
                    : result;
        });
        return proxy.getProxy(bean.getClass().getClassLoader());
    }

    static @Nullable RedisCache redisCacheIn(Cache cache) {
        Cache bare = cache instanceof TransactionAwareCacheDecorator decorator ? decorator.getTargetCache() : cache;
        return bare instanceof RedisCache redis ? redis : null;
    }

    private Cache guard(Cache springs) {
        RedisCache redis = requireNonNull(redisCacheIn(springs));
        GuardedCache guarded = new GuardedCache(caches.getObject()
                .view(
                        new RedisSettings(redis),
                        rollout == Rollout.SWITCH ? new TransactionAwareCacheDecorator(redis) : null));
        return rollout == Rollout.PREPARE ? new PreparingCache(springs, guarded) : guarded;
    }
}
