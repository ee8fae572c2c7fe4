package io.cacheguard.spring;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.example.shop.Shop;
import io.cacheguard.adapters.local.LocalLocks;
import io.cacheguard.adapters.local.LocalStore;
import io.cacheguard.adapters.redis.RedisStore;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.event.CacheListener;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.testkit.server.RedisServer;
import io.cacheguard.testkit.server.ZooKeeperServer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** What the {@code cacheguard.*} settings do, as seen on real servers. */
final class SettingsTest {

    @AutoClose
    private static final RedisServer REDIS = RedisServer.start();

    @AutoClose
    private static final ZooKeeperServer ZOOKEEPER = ZooKeeperServer.start();

    private final ApplicationContextRunner unnamed = Applications.on(REDIS)
            .withPropertyValues("cacheguard.zookeeper.connect-string=" + ZOOKEEPER.connectString());
    private final ApplicationContextRunner application = unnamed.withPropertyValues("spring.application.name=shop");

    @BeforeEach
    void emptyRedis() {
        REDIS.command("FLUSHALL");
    }

    @Test
    void theDefaultsAreRedisAndItsSetNxLock() {
        application.run(context -> {
            assertThat(context).getBean(CacheStore.class).isInstanceOf(RedisStore.class);
            assertThat(lockMillisDuringALoad(context, "shop")).isBetween(1L, LockProvider.DEFAULT_HOLD_TIME.toMillis());
        });
    }

    @ParameterizedTest
    @CsvSource({
        "setnx, SetNxLocks",
        "SETNX, SetNxLocks",
        "SetNx, SetNxLocks",
        "set-nx, SetNxLocks",
        "redisson, RedissonLocks",
        "ZooKeeper, ZooKeeperLocks",
        "local, LocalLocks"
    })
    void eachLockSettingPicksAWorkingLockForTheRedisStore(String typed, String adapter) {
        application.withPropertyValues("cacheguard.lock=" + typed).run(context -> {
            LockProvider locks = context.getBean(LockProvider.class);
            assertThat(locks.getClass().getSimpleName()).isEqualTo(adapter);
            assertThat(locks.tryLock(List.of("k")).toCompletableFuture().get(10, SECONDS))
                    .containsOnlyKeys("k");
            assertEntriesGoUnder("shop", context);
        });
    }

    @Test
    void zooKeeperCredentialsKeepOthersOutOfTheNamespace() {
        ApplicationContextRunner signedIn = application.withPropertyValues(
                "cacheguard.lock=zookeeper", "cacheguard.namespace=private", "cacheguard.zookeeper.username=shop");
        signedIn.run(
                context -> assertThat(context).getFailure().hasStackTraceContaining("cacheguard.zookeeper.password"));
        signedIn.withPropertyValues("cacheguard.zookeeper.password=right").run(context -> {
            assertThat(context.getBean(LockProvider.class)
                            .tryLock(List.of("k"))
                            .toCompletableFuture()
                            .get(10, SECONDS))
                    .containsOnlyKeys("k");
            signedIn.withPropertyValues("cacheguard.zookeeper.password=wrong")
                    .run(stranger -> assertThat(
                                    stranger.getBean(LockProvider.class).tryLock(List.of("k")))
                            .failsWithin(10, SECONDS));
        });
    }

    @Test
    void spacesAroundAValueAreIgnored() {
        // The runner would trim values that it is given as text.
        Map<String, Object> typed = Map.of(
                "cacheguard.store",
                " redis ",
                "cacheguard.lock",
                "setnx ",
                "cacheguard.hold-time",
                "30s ",
                "cacheguard.lease",
                " 1s",
                "cacheguard.local.max-size",
                " 1MB ",
                "cacheguard.namespace",
                " padded ");
        application
                .withInitializer(context ->
                        context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("typed", typed)))
                .run(context -> {
                    assertThat(context).hasNotFailed();
                    assertThat(lockMillisDuringALoad(context, "padded")).isBetween(20_000L, 30_000L);
                });
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "LOCAL", "Local"})
    void theLocalStoreBringsTheLocalLockAndNeedsNoServerOrName(String typed) {
        Applications.BARE.withPropertyValues("cacheguard.store=" + typed).run(context -> {
            assertThat(context).getBean(CacheStore.class).isInstanceOf(LocalStore.class);
            assertThat(context).getBean(LockProvider.class).isInstanceOf(LocalLocks.class);
            CacheGuard<String, String> echoes = Applications.echoes(context);
            assertThat(echoes.answer("k").source()).isEqualTo(Source.ORIGIN);
            assertThat(echoes.answer("k").source()).isNotEqualTo(Source.ORIGIN);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"30s", "30S", "PT30S", "pt30s", "30000ms", "30000"})
    void theHoldTimeReachesTheLockHoweverItIsWritten(String typed) {
        application
                .withPropertyValues("cacheguard.hold-time=" + typed)
                .run(context ->
                        assertThat(lockMillisDuringALoad(context, "shop")).isBetween(20_000L, 30_000L));
    }

    @Test
    void theBackendTimeoutBoundsTheWaitForAFrozenRedis() {
        Queue<CacheEvent> events = new ConcurrentLinkedQueue<>();
        application
                .withPropertyValues("cacheguard.backend-timeout=33ms")
                .withBean(CacheListener.class, () -> events::add)
                .run(context -> {
                    CacheGuard<String, String> echoes = Applications.echoes(context);
                    REDIS.freeze();
                    try {
                        IntStream.range(0, 10)
                                .forEach(i -> assertThat(echoes.get("k" + i)).contains("k" + i));
                    } finally {
                        REDIS.thaw();
                    }
                    assertThat(events)
                            .anySatisfy(event -> assertThat(event)
                                    .isInstanceOfSatisfying(
                                            CacheEvent.OutageBegan.class,
                                            outage -> assertThat(outage.cause()).hasMessageContaining("33 ms")));
                });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cacheguard.store                    | memcached |
            cacheguard.lock                     | setnz     |
            cacheguard.lock                     | setnx     | cacheguard.store=local
            cacheguard.lock                     | redisson  | cacheguard.store=local
            cacheguard.lock                     | zookeeper | cacheguard.store=local
            cacheguard.hold-time                | soon      |
            cacheguard.hold-time                | 0s        |
            cacheguard.hold-time                | 10ms      | cacheguard.lock=redisson
            cacheguard.hold-time                | 10ms      | cacheguard.lock=zookeeper
            cacheguard.zookeeper.connect-string | 127.0.0.1:port | cacheguard.lock=zookeeper
            cacheguard.lease                    | 10ms      |
            cacheguard.lease                    | 2m        |
            cacheguard.lease                    | long      |
            cacheguard.warm-up-timeout          | -1s       |
            cacheguard.backend-timeout          | -1s       |
            cacheguard.local.max-size           | 0         | cacheguard.store=local
            cacheguard.local.max-size           | plenty    | cacheguard.store=local
            """)
    void aWrongOrContradictorySettingIsNamed(String property, String value, String other) {
        application
                .withPropertyValues(other == null ? new String[0] : new String[] {other})
                .withPropertyValues(property + "=" + value)
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining(property));
    }

    @Test
    void theRedisStoreWithoutRedisSettingsNamesWhatItLacks() {
        Applications.BARE
                .withBean(Shop.Prices.class)
                .withPropertyValues("spring.application.name=shop")
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll("cacheguard.store", "RedisConnectionFactory"));
    }

    @ParameterizedTest
    @CsvSource({
        "redisson, org.redisson, org.redisson:redisson",
        "zookeeper, io.cacheguard.adapters.zookeeper, io.cacheguard:cacheguard-adapters-zookeeper"
    })
    void aMissingOptionalDependencyIsNamed(String lock, String hiddenPackage, String artifact) {
        application
                .withClassLoader(new FilteredClassLoader(hiddenPackage))
                .withPropertyValues("cacheguard.lock=" + lock)
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll("cacheguard.lock", artifact));
    }

    @Test
    void theNamespaceSettingComesBeforeTheApplicationsName() {
        application
                .withPropertyValues("cacheguard.namespace=staging")
                .run(context -> assertEntriesGoUnder("staging", context));
    }

    @Test
    void aBlankNamespaceGivesWayToTheApplicationsNameBeforeItsPackage() {
        inPackage(application)
                .withPropertyValues("cacheguard.namespace=")
                .run(context -> assertEntriesGoUnder("shop", context));
    }

    @Test
    void anApplicationWithoutANameGoesByItsPackage() {
        inPackage(unnamed).run(context -> assertEntriesGoUnder("com.example.shop", context));
    }

    @Test
    void anApplicationWithNeitherNameNorPackageIsAskedForANamespace() {
        unnamed.withBean(Shop.Prices.class)
                .run(context ->
                        assertThat(context).getFailure().rootCause().hasMessageContaining("cacheguard.namespace"));
    }

    @Test
    void anApplicationThatDefinesNoCacheInCodeNeedsNoName() {
        unnamed.run(context -> assertEntriesGoUnder("application", context));
    }

    private static ApplicationContextRunner inPackage(ApplicationContextRunner runner) {
        return runner.withInitializer(context -> AutoConfigurationPackages.register(
                (BeanDefinitionRegistry) context.getBeanFactory(), "com.example.shop"));
    }

    private static void assertEntriesGoUnder(String namespace, ApplicationContext context) {
        CacheGuard<String, String> echoes = Applications.echoes(context);
        await().untilAsserted(() -> {
            assertThat(echoes.get("k")).contains("k");
            assertThat(REDIS.command("KEYS", "*{echoes:k}")).isEqualTo("cacheguard:" + namespace + ":{echoes:k}");
        });
    }

    /** Returns how long the SET NX lock of a running load has left. */
    private static long lockMillisDuringALoad(ApplicationContext context, String namespace) {
        Loader<String, String> asksRedis = key -> Optional.of(REDIS.command(
                "PTTL",
                await().until(
                                () -> REDIS.command("KEYS", "cacheguard:" + namespace + ":lock:*"),
                                lock -> !lock.isBlank())));
        return Long.parseLong(Applications.echoes(context).get("k", asksRedis).orElseThrow());
    }
}
