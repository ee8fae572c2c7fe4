package io.cacheguard.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.shop.Shop;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.testkit.server.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.health.autoconfigure.actuate.endpoint.HealthEndpointAutoConfiguration;
import org.springframework.boot.health.autoconfigure.registry.HealthContributorRegistryAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CachingConfigurer;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.caffeine.CaffeineCacheManager;
import org.springframework.cache.support.CompositeCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.core.env.MapPropertySource;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.util.ClassUtils;

/** In which applications the starter does anything. */
final class ActivationTest {

    private static final Class<?>[] STARTER =
            ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                    .filter(name -> name.startsWith("io.cacheguard."))
                    .map(name -> ClassUtils.resolveClassName(name, null))
                    .toArray(Class<?>[]::new);

    @AutoClose
    private static final RedisServer REDIS = RedisServer.start();

    private final ApplicationContextRunner withoutRedis = new ApplicationContextRunner()
            // Boot would prefer the JCache provider that comes with Redisson.
            .withClassLoader(new FilteredClassLoader("javax.cache"))
            .withUserConfiguration(Caching.class)
            .withConfiguration(AutoConfigurations.of(
                    CacheAutoConfiguration.class,
                    HealthEndpointAutoConfiguration.class,
                    HealthContributorRegistryAutoConfiguration.class))
            .withPropertyValues("management.endpoints.web.exposure.include=*", "spring.application.name=shop");
    private final ApplicationContextRunner withRedis = withoutRedis
            .withConfiguration(AutoConfigurations.of(DataRedisAutoConfiguration.class))
            .withPropertyValues("spring.data.redis.host=127.0.0.1", "spring.data.redis.port=" + REDIS.port());

    @EnableCaching
    static class Caching {}

    static class CaffeineBesideATemplate {
        @Bean
        CacheManager cacheManager() {
            return new CaffeineCacheManager();
        }

        @Bean
        StringRedisTemplate counters(RedisConnectionFactory factory) {
            return new StringRedisTemplate(factory);
        }
    }

    static class RedisBehindCaffeine {
        @Bean
        CacheManager cacheManager(RedisConnectionFactory factory) {
            return new CompositeCacheManager(new CaffeineCacheManager("near"), RedisCacheManager.create(factory));
        }
    }

    static class RedisFromAHelper {
        @Bean
        CacheManager cacheManager(RedisConnectionFactory factory) {
            return new RedisBehindCaffeine().cacheManager(factory);
        }
    }

    record RedisInAConfigurer(RedisConnectionFactory factory) implements CachingConfigurer {
        @Override
        public CacheManager cacheManager() {
            return RedisCacheManager.create(factory);
        }
    }

    @Test
    void noAutoConfigurationCanMoveOneOfBoots() {
        assertThat(STARTER).isNotEmpty().allSatisfy(configuration -> {
            AutoConfiguration order = configuration.getAnnotation(AutoConfiguration.class);
            assertThat(configuration.getAnnotation(AutoConfigureOrder.class))
                    .as("the order of %s", configuration)
                    .isNotNull()
                    .returns(Ordered.LOWEST_PRECEDENCE, AutoConfigureOrder::value);
            assertThat(STARTER).containsAll(List.of(order.after())).containsAll(List.of(order.before()));
            assertThat(order.afterName()).isEmpty();
            assertThat(order.beforeName()).isEmpty();
        });
    }

    @Test
    void aCaffeineApplicationIsUntouched() {
        assertUntouched(withoutRedis.withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class)));
        withStarter(withoutRedis)
                .run(context ->
                        assertThat(context).getBean(CacheManager.class).isInstanceOf(CaffeineCacheManager.class));
    }

    @Test
    void aCaffeineApplicationThatUsesRedisThroughATemplateIsUntouched() {
        assertUntouched(withRedis.withPropertyValues("spring.cache.type=caffeine"));
        assertUntouched(withRedis.withUserConfiguration(CaffeineBesideATemplate.class));
    }

    @Test
    void theVariablesOfKubernetesAndEmptySectionsAreNoSettings() {
        assertUntouched(withoutRedis
                .withPropertyValues("cacheguard.caches=")
                .withInitializer(Applications.variables("CACHEGUARD_SERVICE_HOST=127.0.0.1", "CACHEGUARD_PORT=8080")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"false", " FALSE ", "off"})
    void switchedOffItAddsNoBeanAndChecksNoProperty(String typed) {
        Map<String, Object> properties = Map.of("cacheguard.enabled", typed, "cacheguard.lese", "1s");
        assertUntouched(withRedis.withInitializer(context ->
                context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("typed", properties))));
    }

    @Test
    void aVariableSwitchesItOff() {
        assertUntouched(withRedis.withInitializer(Applications.variables("CACHEGUARD_ENABLED=False")));
    }

    @Test
    void aSwitchThatIsNeitherOnNorOffIsNamed() {
        withStarter(withRedis)
                .withPropertyValues("cacheguard.enabled=flase")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("cacheguard.enabled"));
    }

    @Test
    void bootsRedisCacheManagerSwitchesItOnEvenWithLazyBeans() {
        assertOn(withRedis);
        assertOn(withRedis.withInitializer(
                context -> context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor())));
    }

    @ParameterizedTest
    @ValueSource(classes = {RedisBehindCaffeine.class, RedisFromAHelper.class, RedisInAConfigurer.class})
    void hiddenRedisCachesSwitchItOn(Class<?> configuration) {
        assertOn(withRedis.withPropertyValues("spring.cache.type=caffeine").withUserConfiguration(configuration));
    }

    @Test
    void aManagerThatCannotBeInspectedSwitchesItOnOnlyBesideRedis() {
        assertOn(withRedis.withBean(CacheManager.class, CompositeCacheManager::new));
        assertUntouched(withoutRedis.withBean(CacheManager.class, CompositeCacheManager::new));
    }

    @ParameterizedTest
    @ValueSource(classes = {Shop.Prices.class, Shop.InheritedPrices.class, Shop.DeclaredPrices.class})
    void aBeanThatUsesTheGuardsSwitchesItOn(Class<?> user) {
        assertOn(withRedis.withPropertyValues("spring.cache.type=caffeine").withUserConfiguration(user));
    }

    @Test
    void aSettingSwitchesItOn() {
        assertOn(withoutRedis.withPropertyValues("cacheguard.defaults.ttl=1m"));
        assertOn(withoutRedis.withInitializer(Applications.variables("CACHEGUARD_STORE=local")));
    }

    private static void assertOn(ApplicationContextRunner application) {
        withStarter(application)
                .run(context -> assertThat(context).getBean(CacheGuards.class).isNotNull());
    }

    private static void assertUntouched(ApplicationContextRunner application) {
        assertThat(beansOf(withStarter(application))).isEqualTo(beansOf(application));
    }

    private static ApplicationContextRunner withStarter(ApplicationContextRunner application) {
        return application.withConfiguration(AutoConfigurations.of(STARTER));
    }

    private static List<String> beansOf(ApplicationContextRunner application) {
        AtomicReference<List<String>> names = new AtomicReference<>();
        application.run(context -> names.set(List.of(context.getBeanDefinitionNames())));
        return names.get();
    }
}
