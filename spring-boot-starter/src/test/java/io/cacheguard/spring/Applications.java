package io.cacheguard.spring;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.testkit.server.RedisServer;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** The applications that the tests start from. */
public final class Applications {

    public static final ApplicationContextRunner BARE = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(CacheGuardAutoConfiguration.class))
            .withPropertyValues("cacheguard.enabled=true");

    public static final ApplicationContextRunner LOCAL = BARE.withPropertyValues("cacheguard.store=local");

    private Applications() {}

    public static ApplicationContextRunner on(RedisServer redis) {
        return BARE.withConfiguration(AutoConfigurations.of(DataRedisAutoConfiguration.class))
                .withPropertyValues("spring.data.redis.host=127.0.0.1", "spring.data.redis.port=" + redis.port());
    }

    /** Adds these {@code NAME=value} as environment variables, ahead of all properties. */
    static ApplicationContextInitializer<ConfigurableApplicationContext> variables(String... variables) {
        Map<String, Object> values = Stream.of(variables)
                .map(variable -> variable.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
        return context -> context.getEnvironment()
                .getPropertySources()
                .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", values));
    }

    /** Defines a cache whose loader gives each key as its own value. */
    public static CacheGuard<String, String> echoes(ApplicationContext context) {
        return context.getBean(CacheGuards.class)
                .define("echoes", String.class, String.class)
                .build(Optional::of);
    }
}
