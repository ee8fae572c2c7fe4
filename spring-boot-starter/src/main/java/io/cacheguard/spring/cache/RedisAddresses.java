package io.cacheguard.spring.cache;

import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** The guard has one store. Caches that an application keeps apart by server or database would run together in it. */
final class RedisAddresses {
    private static final String FACTORY = "connectionFactory";

    private final BeanFactory beans;
    private final AtomicReference<@Nullable Object> first = new AtomicReference<>();

    RedisAddresses(BeanFactory beans) {
        this.beans = beans;
    }

    /** An application with a store of its own may have its caches anywhere, if all are in one place. */
    boolean isGuards(RedisCache cache) {
        DirectFieldAccessor writer = new DirectFieldAccessor(cache.getNativeCache());
        Object factory = writer.isReadableProperty(FACTORY) ? writer.getPropertyValue(FACTORY) : null;
        if (factory == null) {
            return false;
        }
        Object stores = beans.containsBean("cacheGuardStore")
                ? beans.getBeanProvider(LettuceConnectionFactory.class).getIfUnique()
                : null;
        first.compareAndSet(null, address(stores != null ? stores : factory));
        return address(factory).equals(first.get());
    }

    private static Object address(Object factory) {
        return factory instanceof LettuceConnectionFactory lettuce
                        && lettuce.getClass() == LettuceConnectionFactory.class
                        && !lettuce.isClusterAware()
                        && !lettuce.isRedisSentinelAware()
                ? List.of(lettuce.getHostName(), lettuce.getPort(), lettuce.getDatabase())
                : factory;
    }
}
