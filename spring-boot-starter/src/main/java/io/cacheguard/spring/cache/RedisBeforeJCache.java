package io.cacheguard.spring.cache;

import java.util.Map;
import java.util.stream.Stream;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.ClassUtils;

/**
 * Redisson brings a JCache provider, and Boot prefers a lone provider to Redis. So adding Redisson for its lock would leave
 * every cache unguarded. Unless the application has set that provider up, this makes Redis the type of cache.
 */
record RedisBeforeJCache(Environment environment, ClassLoader classes) implements ImportBeanDefinitionRegistrar {
    private static final String TYPE = "spring.cache.type";

    @Override
    public void registerBeanDefinitions(AnnotationMetadata importer, BeanDefinitionRegistry registry) {
        if (environment instanceof ConfigurableEnvironment settings && redissonWouldBePickedByAccident()) {
            settings.getPropertySources().addLast(new MapPropertySource("cacheGuardCacheType", Map.of(TYPE, "redis")));
        }
    }

    private boolean redissonWouldBePickedByAccident() {
        return ClassUtils.isPresent("org.redisson.jcache.JCachingProvider", classes)
                && classes.resources("META-INF/services/javax.cache.spi.CachingProvider")
                                .count()
                        == 1
                && Stream.of(TYPE, "spring.cache.jcache.provider", "spring.cache.jcache.config")
                        .noneMatch(environment::containsProperty)
                && Stream.of("redisson-jcache.yaml", "redisson-jcache.json")
                        .allMatch(file -> classes.getResource(file) == null);
    }
}
