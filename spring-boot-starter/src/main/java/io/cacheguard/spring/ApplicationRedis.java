package io.cacheguard.spring;

import io.cacheguard.adapters.redis.RedisStore;
import io.cacheguard.adapters.redisson.RedissonLocks;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.store.CacheStore;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.function.SingletonSupplier;

/** The Redis of the application's only or primary connection factory. Load this class only if Spring Data Redis is there. */
final class ApplicationRedis {

    private static final String NO_FACTORY =
            "Redis is reached through the application's RedisConnectionFactory, but it has none, or several and no primary one";

    private final ListableBeanFactory beans;
    private final SingletonSupplier<Optional<RedisConnectionFactory>> factory;
    private final SingletonSupplier<Optional<String>> refusal;

    /** The factory is looked up when it is first needed. */
    ApplicationRedis(ListableBeanFactory beans) {
        this.beans = beans;
        this.factory = SingletonSupplier.of(() -> Optional.ofNullable(
                beans.getBeanProvider(RedisConnectionFactory.class).getIfUnique()));
        this.refusal = SingletonSupplier.of(
                () -> factory.obtain().map(RedisStore::refusal).orElse(Optional.of(NO_FACTORY)));
    }

    /** Returns why the store cannot use this Redis. */
    Optional<String> refusal() {
        return refusal.obtain();
    }

    /** Returns why the store cannot reach the entries of a cache on that factory. */
    Optional<String> refusal(RedisConnectionFactory cachesFactory) {
        return refusal()
                .or(() -> RedisStore.refusal(cachesFactory))
                .or(() -> RedisStore.sameServer(factory(), cachesFactory)
                        ? Optional.empty()
                        : Optional.of("It is on another server or database than the primary RedisConnectionFactory"));
    }

    CacheStore connect(String namespace) {
        return RedisStore.connect(factory(), namespace);
    }

    /** Returns the factories' names if the store uses their connections. It has its own with Lettuce and Jedis. */
    Stream<String> borrowedBeans() {
        return refusal().isEmpty() && factory().getClass().getName().startsWith("org.redisson.")
                ? Stream.of(beans.getBeanNamesForType(RedisConnectionFactory.class, false, false))
                : Stream.empty();
    }

    /** Returns nothing unless the factory is Lettuce's, whose settings the Redisson lock copies. */
    Optional<LockProvider> redissonLocks(String namespace, Duration holdTime) {
        return factory.obtain().orElse(null) instanceof LettuceConnectionFactory lettuce
                ? Optional.of(RedissonLocks.connect(lettuce, namespace, holdTime))
                : Optional.empty();
    }

    private RedisConnectionFactory factory() {
        return factory.obtain().orElseThrow();
    }
}
