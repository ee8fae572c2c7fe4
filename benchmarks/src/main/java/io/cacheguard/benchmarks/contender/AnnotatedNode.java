package io.cacheguard.benchmarks.contender;

import java.util.function.Function;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.cache.RedisCacheConfiguration;

/** A {@code @Cacheable} method in a Spring Boot context, whose cache manager Boot has made. */
final class AnnotatedNode implements Node {

    private static final String CACHE = "shops";
    private static final String[] ON_REDIS = {"spring.cache.type=redis", "spring.cache.redis.time-to-live=" + Setup.TTL
    };

    @EnableCaching
    @EnableAutoConfiguration
    static final class Application {}

    static class Shops {
        private final Setup setup;

        Shops(Setup setup) {
            this.setup = setup;
        }

        @Cacheable(CACHE)
        public Shop find(Long id) {
            return setup.load(id);
        }

        @Cacheable("mutableShops")
        public MutableShop findMutable(Long id) {
            return MutableShop.of(setup.load(id));
        }
    }

    static final class JsonValues {
        @Bean
        RedisCacheConfiguration settings() {
            return SpringNode.SETTINGS;
        }
    }

    private final ConfigurableApplicationContext context;
    private final Shops shops;
    private final boolean mutable;
    private final Function<Object, String> redisKeys;

    private AnnotatedNode(SpringApplicationBuilder application, boolean mutable, Function<Object, String> redisKeys) {
        this.mutable = mutable;
        this.redisKeys = redisKeys;
        context = application
                .sources(Application.class, Shops.class)
                .web(WebApplicationType.NONE)
                .run();
        shops = context.getBean(Shops.class);
    }

    static Node guarded(Setup setup) {
        return guarded(setup, false);
    }

    static Node guardedMutable(Setup setup) {
        return guarded(setup, true);
    }

    static Node guardedWithoutNearCache(Setup setup) {
        return guarded(setup, false, "cacheguard.caches." + CACHE + ".near-size=0");
    }

    /** Like {@link CaffeineNode}, it has a bound but no expiry. */
    static Node onCaffeine(Setup setup) {
        return springs(SpringApplications.withoutStarter(setup)
                .properties(
                        "spring.cache.type=caffeine", "spring.cache.caffeine.spec=maximumSize=" + setup.nearKeys()));
    }

    /** It decodes each hit, so every caller has a value of its own even of an immutable type. */
    static Node onRedis(Setup setup) {
        return springs(
                SpringApplications.withoutStarter(setup, JsonValues.class).properties(ON_REDIS));
    }

    private static Node guarded(Setup setup, boolean mutable, String... properties) {
        return new AnnotatedNode(
                SpringApplications.withStarter(setup).properties(ON_REDIS).properties(properties),
                mutable,
                key -> CacheGuardNode.redisKey(setup.name(), CACHE, "Long:" + key));
    }

    private static Node springs(SpringApplicationBuilder application) {
        return new AnnotatedNode(application, false, key -> CACHE + "::" + key);
    }

    @Override
    public Shop get(Object key) {
        return mutable ? shops.findMutable((Long) key).shop() : shops.find((Long) key);
    }

    @Override
    public String redisKey(Object key) {
        return redisKeys.apply(key);
    }

    @Override
    public void close() {
        context.close();
    }
}
