package io.cacheguard.spring;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** The Redis of the application's only or primary connection factory. Load this class only if Spring Data Redis is there. */
final class ApplicationRedis {

    private static final String NO_FACTORY =
            "Redis is reached through the application's RedisConnectionFactory, but it has none, or several and no primary one";

    private final @Nullable RedisConnectionFactory factory;

    ApplicationRedis(BeanFactory beans) {
        this.factory = beans.getBeanProvider(RedisConnectionFactory.class).getIfUnique();
    }

    /** Returns why the store cannot use this Redis. */
    Optional<String> refusal() {
        if (factory == null) {
            return Optional.of(NO_FACTORY);
        }
        return factory instanceof LettuceConnectionFactory ? Optional.empty() : Optional.of("Not Lettuce");
    }

    /** Returns why the store cannot reach the entries of a cache on that factory. */
    Optional<String> refusal(RedisConnectionFactory cachesFactory) {
        return refusal()
                .or(() -> cachesFactory.equals(factory)
                        ? Optional.empty()
                        : Optional.of("It is on another server or database than the primary RedisConnectionFactory"));
    }
}
