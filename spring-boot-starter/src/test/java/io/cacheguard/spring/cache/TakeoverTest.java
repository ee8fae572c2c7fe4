package io.cacheguard.spring.cache;

import static io.cacheguard.spring.cache.Starter.cache;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.params.provider.Arguments.arguments;
import static org.springframework.data.redis.cache.RedisCacheConfiguration.defaultCacheConfig;
import static org.springframework.data.redis.cache.RedisCacheWriter.nonLockingRedisCacheWriter;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.spring.CacheVerdict;
import io.cacheguard.spring.CacheVerdicts;
import io.cacheguard.spring.cache.Starter.Echo;
import io.cacheguard.testkit.server.Ports;
import io.cacheguard.testkit.server.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.target.SingletonTargetSource;
import org.springframework.boot.cache.autoconfigure.RedisCacheManagerBuilderCustomizer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CachingConfigurer;
import org.springframework.cache.caffeine.CaffeineCacheManager;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperationSource;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.interceptor.KeyGenerator;
import org.springframework.cache.support.CompositeCacheManager;
import org.springframework.cache.transaction.TransactionAwareCacheManagerProxy;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.serializer.JacksonJsonRedisSerializer;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;
import org.springframework.data.redis.serializer.RedisSerializer;
import org.springframework.data.redis.serializer.StringRedisSerializer;

/** What becomes of all that an application has set up for Spring's Redis cache. */
@ExtendWith(OutputCaptureExtension.class)
final class TakeoverTest {
    @AutoClose
    private static final RedisServer REDIS = RedisServer.start();

    @AutoClose("destroy")
    private static final LettuceConnectionFactory REDIS_DATABASE_0 = started(REDIS);

    /** It is never started, so only the local store can serve a cache that has it. */
    private static final LettuceConnectionFactory UNUSED = new LettuceConnectionFactory("127.0.0.1", Ports.free());

    private final ApplicationContextRunner onRedis =
            Starter.on(REDIS).withUserConfiguration(Echo.class).withPropertyValues("cacheguard.defaults.jitter=0");
    private final ApplicationContextRunner local = Starter.local().withUserConfiguration(Echo.class);

    static class OwnManager extends RedisCacheManager {
        OwnManager() {
            super(nonLockingRedisCacheWriter(UNUSED), defaultCacheConfig());
        }
    }

    static final class FinalManager extends OwnManager {}

    static class ManagerOfOwnCaches extends OwnManager {
        @Override
        protected RedisCache createRedisCache(String name, RedisCacheConfiguration settings) {
            return new RedisCache(name, getCacheWriter(), settings) {};
        }
    }

    @BeforeEach
    void emptyRedis() {
        REDIS.command("FLUSHALL");
    }

    @Test
    void bootsPropertiesAreHonoured() {
        onRedis.withPropertyValues(
                        "spring.cache.cache-names=listed",
                        "spring.cache.redis.time-to-live=10m",
                        "spring.cache.redis.key-prefix=shop:",
                        "spring.cache.redis.cache-null-values=false")
                .run(context -> {
                    assertThat(context.getBean(CacheManager.class)).isInstanceOf(RedisCacheManager.class);
                    assertThat(guarded(context)).containsExactlyInAnyOrder("listed", "echoes");
                    Echo echo = context.getBean(Echo.class);

                    echo.of(1L, null);
                    assertThat(echo.of(1L, "value")).isEqualTo("value");

                    assertThat(secondsLeft("shop:echoes::1")).isBetween(500L, 600L);
                    assertThatThrownBy(() -> cache(context, "echoes").put(2L, null))
                            .isInstanceOf(IllegalArgumentException.class);
                });
    }

    @Test
    void aConfigurationBeanAndACustomizerGiveEachCacheItsTtl() {
        RedisCacheManagerBuilderCustomizer customizer = builder -> builder.transactionAware()
                .withCacheConfiguration("forever", defaultCacheConfig())
                .withCacheConfiguration(
                        "by-value", defaultCacheConfig().entryTtl((key, value) -> Duration.ofHours((Integer) value)));
        onRedis.withBean(
                        RedisCacheConfiguration.class,
                        () -> defaultCacheConfig().entryTtl(Duration.ofMinutes(5)))
                .withBean(RedisCacheManagerBuilderCustomizer.class, () -> customizer)
                .run(context -> {
                    Stream.of("echoes", "forever", "by-value")
                            .forEach(name -> cache(context, name).put("k", 2));

                    assertThat(secondsLeft("echoes::k")).isBetween(200L, 300L);
                    assertThat(secondsLeft("forever::k")).isEqualTo(-1);
                    assertThat(secondsLeft("by-value::k")).isBetween(7100L, 7200L);
                });
    }

    @Test
    void theApplicationsSerializerWritesTheValues() {
        RedisSerializer<String> reversing = new StringRedisSerializer() {
            @Override
            public byte[] serialize(String text) {
                return super.serialize(new StringBuilder(text).reverse().toString());
            }

            @Override
            public String deserialize(byte[] bytes) {
                return new StringBuilder(super.deserialize(bytes)).reverse().toString();
            }
        };
        onRedis.withBean(RedisCacheConfiguration.class, () -> serializedBy(reversing))
                .run(context -> {
                    context.getBean(Echo.class).of(1L, "secret");

                    assertThat(REDIS.command("GET", "echoes::1")).isEqualTo("terces");
                    assertThat(context.getBean(Echo.class).of(1L, "other")).isEqualTo("secret");
                });
    }

    @Test
    void aHitIsWhatTheApplicationsSerializerReadsBack() {
        local.withBean(
                        RedisCacheConfiguration.class,
                        () -> serializedBy(new JacksonJsonRedisSerializer<>(Object.class)))
                .run(context -> {
                    Echo echo = context.getBean(Echo.class);

                    assertThat(echo.of("number", List.of(1L))).isEqualTo(List.of(1L));
                    assertThat(echo.of("number", List.of(1L))).isEqualTo(List.of(1));
                });
    }

    @Test
    void anotherTypeOfCacheIsLeftAlone() {
        local.withPropertyValues("spring.cache.type=caffeine").run(context -> {
            assertThat(context.getBean(CacheManager.class)).isExactlyInstanceOf(CaffeineCacheManager.class);
            assertCaches(context);
            assertThat(guarded(context)).isEmpty();
        });
    }

    @Test
    void theLocalStoreServesWithBootsPropertiesAndNoRedis() {
        local.withPropertyValues("spring.cache.cache-names=listed", "spring.cache.redis.cache-null-values=false")
                .run(context -> {
                    assertCaches(context);
                    assertThat(guarded(context)).containsExactlyInAnyOrder("listed", "echoes");
                    assertThatThrownBy(() -> cache(context, "listed").put(1, null))
                            .isInstanceOf(IllegalArgumentException.class);
                });
    }

    static Stream<CacheManager> ownManagers() {
        return Stream.of(
                RedisCacheManager.create(UNUSED),
                new OwnManager(),
                new FinalManager(),
                new ManagerOfOwnCaches(),
                new CompositeCacheManager(new ConcurrentMapCacheManager("other"), RedisCacheManager.create(UNUSED)),
                new TransactionAwareCacheManagerProxy(RedisCacheManager.create(UNUSED)));
    }

    @ParameterizedTest
    @MethodSource("ownManagers")
    void theApplicationsOwnManagerIsGuardedAndKeepsItsClass(CacheManager manager) {
        local.withBean(CacheManager.class, () -> manager).run(context -> {
            assertThat(context.getBean(CacheManager.class)).isInstanceOf(manager.getClass());
            assertCaches(context);
            assertThat(guarded(context)).containsExactly("echoes");
        });
    }

    @Test
    void aResolverChoosesBetweenManagersWhosePrefixesKeepThemApart() {
        local.withBean(
                        "even",
                        CacheManager.class,
                        () -> managerWith(defaultCacheConfig().prefixCacheNameWith("even")))
                .withBean(
                        "odd",
                        CacheManager.class,
                        () -> managerWith(defaultCacheConfig().prefixCacheNameWith("odd")))
                .withUserConfiguration(ByLength.class)
                .run(context -> {
                    Echo echo = context.getBean(Echo.class);

                    assertThat(Stream.of("a", "bb", "ccc", "dddd").map(value -> echo.of(1, value)))
                            .containsExactly("a", "bb", "a", "bb");
                    assertThat(guarded(context)).containsExactly("echoes");
                });
    }

    record ByLength(Map<String, CacheManager> managers) implements CachingConfigurer {
        @Override
        public CacheResolver cacheResolver() {
            return call -> List.of(managers.get(call.getArgs()[1].toString().length() % 2 == 0 ? "even" : "odd")
                    .getCache("echoes"));
        }
    }

    @Test
    void aConfigurersKeyGeneratorIsUsed() {
        CachingConfigurer oneKey = new CachingConfigurer() {
            @Override
            public KeyGenerator keyGenerator() {
                return (target, method, arguments) -> "one";
            }
        };
        local.withBean(CachingConfigurer.class, () -> oneKey)
                .withBean(AnnotationsContract.NumberedCatalogue.class)
                .run(context -> {
                    context.getBean(AnnotationsContract.Catalogue.class).title(1);

                    assertThat(cache(context, "titles").get("one", String.class))
                            .isEqualTo("title 1");
                });
    }

    @Test
    void theCachesOfAProxyOfInterfacesAreDefinedAtTheStart() {
        local.withBean(AnnotationsContract.NumberedCatalogue.class)
                .run(context -> assertThat(guarded(context)).contains("titles"));
    }

    @Test
    void aHitRenewsTheTimeToIdle() {
        onRedis.withBean(
                        RedisCacheConfiguration.class,
                        () -> defaultCacheConfig()
                                .entryTtl(Duration.ofMinutes(10))
                                .enableTimeToIdle())
                .run(context -> {
                    Echo echo = context.getBean(Echo.class);
                    echo.of(1, "first");
                    REDIS.command("EXPIRE", "echoes::1", "100");

                    assertThat(echo.of(1, "second")).isEqualTo("first");

                    assertThat(secondsLeft("echoes::1")).isBetween(500L, 600L);
                    assertThat(guarded(context)).containsExactly("echoes");
                });
    }

    @Test
    void theApplicationsSerializerWritesTheKeys() {
        onRedis.withBean(
                        RedisCacheConfiguration.class,
                        () -> defaultCacheConfig()
                                .serializeKeysWith(SerializationPair.fromSerializer(
                                        new JacksonJsonRedisSerializer<>(String.class))))
                .run(context -> {
                    assertCaches(context);

                    assertThat(REDIS.command("EXISTS", "\"echoes::1\"")).isEqualTo("1");
                    assertThat(guarded(context)).containsExactly("echoes");
                });
    }

    static Stream<Arguments> refusals() {
        Function<RedisConnectionFactory, RedisCacheWriter> own = factory -> ProxyFactory.getProxy(
                RedisCacheWriter.class, new SingletonTargetSource(nonLockingRedisCacheWriter(factory)));
        Function<RedisConnectionFactory, RedisCacheWriter> locking = RedisCacheWriter::lockingRedisCacheWriter;
        Function<RedisConnectionFactory, RedisCacheWriter> clearing =
                factory -> nonLockingRedisCacheWriter(factory, (_, _, _) -> 0);
        return Stream.of(
                arguments(own, "its writer is the application's own"),
                arguments(locking, "its writer locks the whole cache"),
                arguments(clearing, "it is cleared by the application's own"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("refusals")
    void aCacheWhoseWriterCannotBeReplacedStaysSprings(
            Function<RedisConnectionFactory, RedisCacheWriter> writers, String reason) {
        onRedis.withBean(
                        RedisCacheManagerBuilderCustomizer.class,
                        () -> builder -> builder.cacheWriter(writers.apply(REDIS_DATABASE_0)))
                .run(context -> assertSprings(context, reason));
    }

    @Test
    void aCacheInAnotherDatabaseStaysSprings() {
        onRedis.withPropertyValues("spring.data.redis.database=1")
                .withBean(CacheManager.class, () -> RedisCacheManager.create(REDIS_DATABASE_0))
                .run(context -> assertSprings(context, "another server or database"));
    }

    static class OwnInterceptor {
        @Bean
        @SuppressWarnings("serial") // It is never serialized.
        static CacheInterceptor cacheInterceptor(CacheOperationSource operations) {
            CacheInterceptor own = new CacheInterceptor() {};
            own.setCacheOperationSource(operations);
            return own;
        }
    }

    /** YAML reads a bare {@code off} as false. */
    @ParameterizedTest
    @ValueSource(strings = {"off", "false"})
    void withTheStarterOffSpringsCacheIsUntouched(String off) {
        onRedis.withPropertyValues("cacheguard.enabled=" + off).run(context -> {
            assertThat(context.getBean(CacheInterceptor.class)).isExactlyInstanceOf(CacheInterceptor.class);
            assertThat(cache(context, "echoes").getNativeCache()).hasSameClassAs(nonLockingRedisCacheWriter(UNUSED));
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"defaults", "caches.echoes"})
    void aCacheThatIsNotEnabledStaysSprings(String section) {
        onRedis.withPropertyValues("cacheguard." + section + ".enabled=false")
                .run(context -> assertSprings(context, "'enabled' is false"));
    }

    @Test
    void oneTableAtTheStartSaysWhichCachesAreGuarded(CapturedOutput log) {
        local.withBean(Shelf.class)
                .withPropertyValues("cacheguard.caches.spares.enabled=false")
                .run(
                        _ -> assertThat(log.getOut())
                                .containsOnlyOnce("Spring's caches:")
                                .containsIgnoringNewLines(
                                        "  books   guarded  echoes  guarded  spares  not guarded: its setting 'enabled' is false"));
    }

    @Test
    void aRedisManagerThatIsNoBeanIsGuarded() {
        CacheManager manager = RedisCacheManager.create(UNUSED);
        CachingConfigurer configurer = new CachingConfigurer() {
            @Override
            public CacheManager cacheManager() {
                return manager;
            }
        };
        local.withBean(CachingConfigurer.class, () -> configurer).run(context -> {
            assertThat(guarded(context)).containsExactly("echoes");
            assertCaches(context);
        });
    }

    @Test
    void aKeyConverterSaysWhichKeysAreOne() {
        RedisCacheConfiguration settings = defaultCacheConfig();
        settings.configureKeyConverters(
                converters -> converters.addConverter(Shelf.Book.class, String.class, Shelf.Book::title));
        onRedis.withBean(RedisCacheConfiguration.class, () -> settings).run(context -> {
            context.getBean(Echo.class).of(new Shelf.Book(1, "Emma"), "first");
            assertThat(REDIS.command("EXISTS", "echoes::Emma")).isEqualTo("1");

            cache(context, "echoes").evict(new Shelf.Book(2, "Emma"));

            assertThat(REDIS.command("EXISTS", "echoes::Emma")).isEqualTo("0");
        });
    }

    @Test
    void aManagerOfAnotherKindIsReportedAtTheStart() {
        local.withBean(CacheManager.class, () -> new ConcurrentMapCacheManager())
                .run(context -> {
                    assertThat(verdicts(context))
                            .extracting(CacheVerdict::cache, CacheVerdict::guarded)
                            .containsExactly(tuple("echoes", false));
                    assertSprings(context, "ConcurrentMapCache");
                });
    }

    @Test
    void anApplicationStartsAndAnswersWhileRedisIsDown() {
        onRedis.withPropertyValues("spring.data.redis.port=" + Ports.free(), "cacheguard.backend-timeout=200ms")
                .run(context -> {
                    assertThat(context.getBean(Echo.class).of(1, "value")).isEqualTo("value");

                    cache(context, "echoes").put(1, "other");
                    context.getBean(CacheManager.class).resetCaches();

                    assertThat(cache(context, "echoes").get(1)).isNull();
                });
    }

    @Test
    void withoutEnableCachingAManagerIsGuardedAndAnnotationsDoNothing() {
        ApplicationContextRunner plain = Starter.localWithoutEnableCaching().withBean(Echo.class);

        plain.run(context -> assertThat(context).doesNotHaveBean(CacheManager.class));
        plain.withBean(OwnManager.class).run(context -> {
            cache(context, "direct").put(1, "value");
            context.getBean(Echo.class).of(1, "value");

            assertThat(cache(context, "direct").get(1, String.class)).isEqualTo("value");
            assertThat(guarded(context)).containsExactly("direct");
        });
    }

    private static void assertCaches(ApplicationContext context) {
        Echo echo = context.getBean(Echo.class);
        assertThat(List.of(echo.of(1, "first"), echo.of(1, "second"))).containsOnly("first");
    }

    private static RedisCacheManager managerWith(RedisCacheConfiguration settings) {
        return RedisCacheManager.builder(UNUSED).cacheDefaults(settings).build();
    }

    private static RedisCacheConfiguration serializedBy(RedisSerializer<?> serializer) {
        return defaultCacheConfig().serializeValuesWith(SerializationPair.fromSerializer(serializer));
    }

    private static Cache cache(ApplicationContext context, String name) {
        return context.getBean(CacheManager.class).getCache(name);
    }

    /** Spring's own writer stores in the background. */
    private static void assertSprings(ApplicationContext context, String reason) {
        Echo echo = context.getBean(Echo.class);
        echo.of(1, "first");
        await().until(() -> cache(context, "echoes").get(1) != null);

        assertThat(echo.of(1, "second")).isEqualTo("first");
        assertThat(context.getBean(CacheGuards.class).caches()).isEmpty();
        assertThat(verdicts(context)).singleElement().satisfies(verdict -> {
            assertThat(verdict.guarded()).isFalse();
            assertThat(verdict.reason()).contains(reason);
        });
    }

    private static List<CacheVerdict> verdicts(ApplicationContext context) {
        return context.getBean(CacheVerdicts.class).list();
    }

    private static List<String> guarded(ApplicationContext context) {
        return verdicts(context).stream()
                .filter(CacheVerdict::guarded)
                .map(CacheVerdict::cache)
                .toList();
    }

    private static LettuceConnectionFactory started(RedisServer redis) {
        LettuceConnectionFactory factory = new LettuceConnectionFactory("127.0.0.1", redis.port());
        factory.start();
        return factory;
    }

    private static long secondsLeft(String key) {
        return Long.parseLong(REDIS.command("TTL", key));
    }
}
