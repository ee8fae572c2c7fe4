package io.cacheguard.spring;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.testkit.server.RedisServer;
import java.util.Optional;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

/** The applications that the tests start from. */
public final class Applications {

    public static final ApplicationContextRunner BARE =
            new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(CacheGuardAutoConfiguration.class));

    public static final ApplicationContextRunner LOCAL = BARE.withPropertyValues("cacheguard.store=local");

    private Applications() {}

    public static ApplicationContextRunner on(RedisServer redis) {
        return BARE.withConfiguration(AutoConfigurations.of(DataRedisAutoConfiguration.class))
                .withPropertyValues("spring.data.redis.host=127.0.0.1", "spring.data.redis.port=" + redis.port());
    }

    /** Defines a cache whose loader gives each key as its own value. */
    public static CacheGuard<String, String> echoes(ApplicationContext context) {
        return context.getBean(CacheGuards.class)
                .define("echoes", String.class, String.class)
                .build(Optional::of);
    }
}
