package io.cacheguard.spring;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheguard.application.CacheCustomizer;
import io.cacheguard.application.CacheDefinition;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.application.OriginLimit;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.KeyScope;
import io.cacheguard.domain.KeySource;
import io.cacheguard.domain.LoadFailedException;
import io.cacheguard.domain.OverloadedException;
import io.cacheguard.domain.StalePolicy;
import io.cacheguard.domain.admin.CacheAdmin;
import io.cacheguard.domain.admin.CacheStatus;
import io.cacheguard.domain.admin.Switches;
import io.cacheguard.spring.cache.CacheGuardCachingAutoConfiguration;
import io.cacheguard.testkit.server.Ports;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.MapPropertySource;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** How {@code cacheguard.defaults}, {@code cacheguard.caches} and {@code cacheguard.shared-limits} reach a cache. */
final class CacheSettingsTest {

    private static final AutoConfigurations ANNOTATIONS =
            AutoConfigurations.of(CacheGuardCachingAutoConfiguration.class);

    @ParameterizedTest
    @ValueSource(strings = {"cacheguard.defaults.", "cacheguard.caches.shops."})
    void everyPolicyIsReached(String section) {
        String settings = """
                ttl=11m absent-ttl=PT12S jitter=0.25 early-refresh=off maxAbsences=13 load-limit=14s max-wait=15S
                near-size=2MB replica-lag=16s await-acknowledgements=false grace=17s stale-if-error=18s
                stale_in_outage=19s audit=0.5 bypass=true origin-limit.concurrent-loads=7""";
        local(settings.replaceAll("\\S+", section + "$0")).run(context -> {
            CacheStatus shops = statusOf(context, "shops", cache -> {});
            assertThat(shops.policy())
                    .isEqualTo(new CachePolicy(
                            ofMinutes(11),
                            ofSeconds(12),
                            0.25,
                            false,
                            13,
                            ofSeconds(14),
                            ofSeconds(15),
                            2 << 20,
                            ofSeconds(16),
                            false,
                            new StalePolicy(ofSeconds(17), ofSeconds(18), ofSeconds(19))));
            assertThat(shops.inForce()).isEqualTo(new Switches(0.5, true, 7));
        });
    }

    @Test
    void codeBeatsTheDefaultsAndACachesOwnPropertiesBeatCodeAndCustomizers() {
        CacheCustomizer customizer = new CacheCustomizer() {
            @Override
            public void overrides(CacheDefinition<?, ?> cache) {
                cache.ttl(ofMinutes(4)).maxAbsences(4);
            }
        };
        local("""
                cacheguard.defaults.ttl=1m cacheguard.defaults.grace=1m cacheguard.defaults.max-wait=1m
                cacheguard.caches.shops.ttl=3m cacheguard.caches.other.grace=5m""").withBean(CacheCustomizer.class, () -> customizer).run(context -> {
            CachePolicy policy = statusOf(
                            context, "shops", cache -> cache.ttl(ofMinutes(2)).grace(ofMinutes(2)))
                    .policy();
            assertThat(policy.maxWait()).isEqualTo(ofMinutes(1));
            assertThat(policy.stale().grace()).isEqualTo(ofMinutes(2));
            assertThat(policy.ttl()).isEqualTo(ofMinutes(3));
            assertThat(policy.maxAbsences()).isEqualTo(4);
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cacheguard.caches.userProfiles.ttl    | userProfiles    | users
            cacheguard.caches.user-profiles.ttl   | UserProfiles    | user
            cacheguard.caches.com.shop.agent.ttl  | com.shop.agent  | com.shop
            cacheguard.caches.shop:items.ttl      | shop:items      | shop
            cacheguard.caches.店铺.ttl             | 店铺             | 商品
            cacheguard.caches.ttl.ttl             | ttl             | caches
            cacheguard.caches[a.b].ttl            | a.b             | ab
            cacheguard.caches.[Shop:Items].ttl    | Shop:Items      | shop:items
            cacheguard.caches[user.absent].ttl    | user.absent     | user
            """)
    void aPropertyFindsItsCacheAndNoOther(String property, String meant, String other) {
        typed(Map.of(property, " 7m ")).run(context -> {
            assertThat(statusOf(context, meant, cache -> {}).policy().ttl()).isEqualTo(ofMinutes(7));
            assertThat(statusOf(context, other, cache -> {}).policy()).isEqualTo(CachePolicy.DEFAULT);
        });
    }

    @Test
    void environmentVariablesReachCachesAndBeatFiles() {
        local("cacheguard.caches[user.Profiles].ttl=1m cacheguard.caches.userProfiles.grace=1m")
                .withInitializer(Applications.variables(
                        "CACHEGUARD_CACHES_USER_PROFILES_TTL=2m",
                        "CACHEGUARD_CACHES_USER_PROFILES_ABSENT_TTL=3s",
                        "CACHEGUARD_CACHES_USERPROFILES_ORIGINLIMIT_CONCURRENTLOADS=4",
                        "CACHEGUARD_DEFAULTS_MAX_WAIT=5s"))
                .run(context -> {
                    CacheStatus status = statusOf(context, "user.Profiles", cache -> {});
                    assertThat(status.policy().ttl()).isEqualTo(ofMinutes(2));
                    assertThat(status.policy().absentTtl()).isEqualTo(ofSeconds(3));
                    assertThat(status.inForce().concurrentLoads()).isEqualTo(4);
                    assertThat(status.policy().maxWait()).isEqualTo(ofSeconds(5));
                    assertThat(status.policy().stale().grace()).isEqualTo(ofMinutes(1));
                });
    }

    @Test
    void placeholdersAreResolvedAndABlankValueSetsNothing() {
        local("shop.ttl=9m cacheguard.defaults.ttl=${shop.ttl} cacheguard.caches.shops.ttl=${unset:}")
                .run(context -> assertThat(
                                statusOf(context, "shops", cache -> {}).policy().ttl())
                        .isEqualTo(ofMinutes(9)));
    }

    @Test
    void aCacheCanLeaveTheKeyScopeAndComeBackToIt() {
        AtomicReference<String> tenant = new AtomicReference<>("north");
        local("cacheguard.defaults.scoped=false cacheguard.caches.orders.scoped=true")
                .withBean(KeyScope.class, () -> tenant::get)
                .run(context -> {
                    CacheGuard<String, String> countries =
                            define(context, "countries").build(key -> Optional.of(tenant.get()));
                    CacheGuard<String, String> orders =
                            define(context, "orders").build(key -> Optional.of(tenant.get()));
                    countries.get("k");
                    orders.get("k");
                    tenant.set("south");
                    assertThat(countries.get("k")).contains("north");
                    assertThat(orders.get("k")).contains("south");
                });
    }

    @ParameterizedTest
    @CsvSource({"shared, true", "copied, false"})
    void aCacheCanTakeBackTheDefaultThatValuesAreImmutable(String name, boolean shared) {
        local("cacheguard.defaults.immutable=true cacheguard.caches.copied.immutable=false")
                .run(context -> {
                    CacheGuard<String, int[]> arrays = context.getBean(CacheGuards.class)
                            .define(name, String.class, int[].class)
                            .build(key -> Optional.of(new int[] {1}));
                    arrays.get("k");
                    arrays.get("k").orElseThrow()[0] = 2;
                    assertThat(arrays.get("k").orElseThrow()).containsExactly(shared ? 2 : 1);
                });
    }

    @Test
    void cachesThatNameOneLimitShareItAndACacheWithItsOwnDoesNot() {
        local("""
                cacheguard.shared-limits.main-db.concurrent-loads=1 cacheguard.shared-limits.main-db.max-wait=0
                cacheguard.defaults.shared-limit=mainDb cacheguard.caches.apart.origin-limit.max-wait=0""").run(context -> {
            CountDownLatch loading = new CountDownLatch(1);
            CompletableFuture<Optional<String>> row = new CompletableFuture<>();
            Future<?> busy = define(context, "busy")
                    .build(key -> {
                        loading.countDown();
                        return row.get();
                    })
                    .getAsync("k");
            loading.await();

            assertThatThrownBy(() -> Applications.echoes(context).get("k")).isInstanceOf(OverloadedException.class);
            assertThat(define(context, "apart").build(Optional::of).get("k")).contains("k");
            row.complete(Optional.empty());
            busy.get();
        });
    }

    @Test
    void aCachesRateTakesItsWaitFromTheDefaults() {
        local("cacheguard.defaults.origin-limit.max-wait=0 cacheguard.caches.echoes.origin-limit.loads-per-second=1")
                .run(context -> {
                    CacheGuard<String, String> echoes = Applications.echoes(context);
                    assertThatThrownBy(() -> IntStream.range(0, 10).forEach(i -> echoes.get("k" + i)))
                            .isInstanceOf(OverloadedException.class);
                });
    }

    @Test
    void oneSettingOfALimitLeavesTheCodesOthers() {
        OriginLimit codes = OriginLimit.builder().concurrentLoads(3).build();
        local("cacheguard.defaults.origin-limit.concurrent-loads=9 cacheguard.caches.shops.origin-limit.max-wait=1s")
                .run(context -> assertThat(statusOf(context, "shops", cache -> cache.originLimit(codes))
                                .inForce()
                                .concurrentLoads())
                        .isEqualTo(3));
    }

    @Test
    void propertiesSizeTheKeyFilterThatTheCodeGivesAndNoOther() {
        local(
                        "cacheguard.caches.shops.key-filter.expected-keys=5000 cacheguard.caches.echoes.key-filter.false-positives=0.1")
                .run(context -> {
                    define(context, "shops")
                            .keyFilter(KeySource.of(List.of("k")), 10, 0.5)
                            .build(Optional::of);
                    CacheAdmin shops =
                            context.getBean(CacheGuards.class).caches().get(0);
                    await().untilAsserted(
                                    () -> assertThat(shops.status().filter().map(CacheStatus.Filter::capacity))
                                            .contains(5000L));
                    assertThatThrownBy(() -> Applications.echoes(context))
                            .hasMessageContaining("cacheguard.caches.echoes.key-filter.false-positives");
                });
    }

    @Test
    void aBreakerOpensForItsPause() {
        local("""
                cacheguard.defaults.origin-limit.breaker-failure-share=0.5
                cacheguard.defaults.origin-limit.breaker-pause=1h""").run(context -> {
            CacheGuard<String, String> broken = define(context, "broken").build(key -> {
                throw new IOException("down");
            });
            IntStream.range(0, 10)
                    .forEach(
                            i -> assertThatThrownBy(() -> broken.get("k" + i)).isInstanceOf(LoadFailedException.class));
            assertThatThrownBy(() -> broken.get("k"))
                    .isInstanceOfSatisfying(
                            OverloadedException.class,
                            shed -> assertThat(shed.retryAfter()).isGreaterThan(ofMinutes(50)));
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            defaults.ttl                            | soon   |
            defaults.origin-limit.concurrent-loads  | many   |
            caches.notYet.ttl                       | 0s     |
            caches[not.yet].jitter                  | 1.5    |
            caches.not-yet.audit                    | 2      |
            caches.not-yet.key-filter.false-positives | 1    |
            caches.not-yet.bypass                   | maybe  |
            caches.not-yet.near-size                | -1     |
            caches.not-yet.origin-limit.max-wait    | -1s    |
            caches.not-yet.stale-in-outage          | 1m     | defaults.near-size=0
            defaults.stale-in-outage                | 1m     | caches.not-yet.near-size=0
            caches.not-yet.shared-limit             | nobody | shared-limits.db.max-wait=1s
            defaults.shared-limit                   | db     | shared-limits.db.max-wait=1s defaults.origin-limit.max-wait=1s
            shared-limits.unused.concurrent-loads   | 0      |
            shared-limits.db.breaker-pause          | 1s     |
            shared-limits.db.breaker-pause          | 0s     | shared-limits.db.breaker-failure-share=0.5
            shared-limits.db.breaker-failure-share  | 50     | shared-limits.db.breaker-pause=1s
            """)
    void aBadOrContradictoryValueStopsStartUpUnderItsOwnName(String property, String value, String others) {
        String all = property + "=" + value + " " + Objects.toString(others, "");
        local(all.replaceAll("\\S+", "cacheguard.$0"))
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .isInstanceOfSatisfying(
                                InvalidConfigurationPropertyValueException.class,
                                refusal -> assertThat(refusal.getName()).isEqualTo("cacheguard." + property)));
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void propertiesOfNoDefinedOrAnnotatedCacheAreWarnedOfOnceTheApplicationIsReady(CapturedOutput log) {
        local("cacheguard.caches.echoes.ttl=1m cacheguard.caches.ecoes.ttl=1m cacheguard.caches.prices.ttl=1m")
                .withConfiguration(ANNOTATIONS)
                .withUserConfiguration(Prices.class)
                .run(context -> {
                    Applications.echoes(context);
                    context.publishEvent(new ApplicationReadyEvent(
                            new SpringApplication(), new String[0], context.getSourceApplicationContext(), null));
                    assertThat(log).contains("match no cache so far: [cacheguard.caches.ecoes.ttl]");
                });
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aCacheThatIsLeftToSpringExistsAllTheSame(CapturedOutput log) {
        local("cacheguard.caches.left.enabled=false cacheguard.caches.lfet.enabled=false")
                .withBean(
                        CacheVerdicts.class, () -> () -> List.of(new CacheVerdict("left", false, "It is switched off")))
                .run(context -> {
                    context.publishEvent(new ApplicationReadyEvent(
                            new SpringApplication(), new String[0], context.getSourceApplicationContext(), null));
                    assertThat(log).contains("match no cache so far: [cacheguard.caches.lfet.enabled]");
                });
    }

    @Test
    void anAnnotatedCacheTakesItsProperties() {
        local("cacheguard.defaults.absent-ttl=2s cacheguard.caches.prices.ttl=3m")
                .withConfiguration(ANNOTATIONS)
                .withUserConfiguration(Prices.class)
                .run(context -> assertThat(context.getBean(CacheGuards.class).caches())
                        .singleElement()
                        .extracting(cache -> cache.status().policy())
                        .returns(ofSeconds(2), CachePolicy::absentTtl)
                        .returns(ofMinutes(3), CachePolicy::ttl));
    }

    @EnableCaching
    static class Prices {

        /** With the in-process store, it never connects. */
        @Bean
        static RedisCacheManager cacheManager() {
            return RedisCacheManager.create(new LettuceConnectionFactory("127.0.0.1", Ports.free()));
        }

        @Cacheable("prices")
        public int of(String article) {
            return article.length();
        }
    }

    private static ApplicationContextRunner local(String properties) {
        return Applications.LOCAL.withPropertyValues(properties.strip().split("\\s+", -1));
    }

    /** The runner's own way would trim a value, and end a name at a colon. */
    private static ApplicationContextRunner typed(Map<String, Object> properties) {
        return Applications.LOCAL.withInitializer(context ->
                context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("typed", properties)));
    }

    private static CacheDefinition<String, String> define(ApplicationContext context, String name) {
        return context.getBean(CacheGuards.class).define(name, String.class, String.class);
    }

    private static CacheStatus statusOf(
            ApplicationContext context, String name, Consumer<CacheDefinition<String, String>> code) {
        CacheDefinition<String, String> cache = define(context, name);
        code.accept(cache);
        cache.build(Optional::of);
        List<CacheAdmin> caches = context.getBean(CacheGuards.class).caches();
        return caches.get(caches.size() - 1).status();
    }
}
