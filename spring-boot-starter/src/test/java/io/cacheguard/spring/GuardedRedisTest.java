package io.cacheguard.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.shop.Shop;
import io.cacheguard.adapters.local.LocalStore;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.testkit.server.RedisServer;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Which of Spring's caches a node may guard, and what becomes of a node that has no Redis to use. */
final class GuardedRedisTest {

    @AutoClose
    private static final RedisServer REDIS = RedisServer.start();

    private final ApplicationContextRunner twoFactories = Applications.BARE
            .withBean("one", RedisConnectionFactory.class, () -> onDatabase(0))
            .withBean("other", RedisConnectionFactory.class, () -> onDatabase(1));

    @Test
    void onlyCachesOnTheStoresServerAndDatabaseCanBeGuarded() {
        Applications.on(REDIS).run(context -> {
            GuardedRedis redis = context.getBean(GuardedRedis.class);
            assertThat(redis.refusal(context.getBean(RedisConnectionFactory.class)))
                    .isEmpty();
            assertThat(redis.refusal(onDatabase(0))).isEmpty();
            assertThat(redis.refusal(onDatabase(1))).get().asString().contains("another server or database");
        });
    }

    @Test
    void theLocalStoreAndTheApplicationsOwnRefuseNoFactory() {
        List.of(
                        twoFactories.withPropertyValues("cacheguard.store=local"),
                        twoFactories
                                .withBean(CacheStore.class, LocalStore::new)
                                .withPropertyValues("cacheguard.lock=local"))
                .forEach(application -> application.run(context -> assertThat(
                                context.getBean(GuardedRedis.class).refusal(onDatabase(2)))
                        .isEmpty()));
    }

    @Test
    void withoutAPrimaryFactoryTheNodeIsInertAndSaysWhy() {
        twoFactories.withPropertyValues("cacheguard.lock=setnx").run(context -> {
            assertThat(context).hasSingleBean(CacheGuards.class);
            assertThat(context.getBean(GuardedRedis.class).refusal(onDatabase(0)))
                    .get()
                    .asString()
                    .contains("no primary");
            assertThatThrownBy(() -> Applications.echoes(context))
                    .hasMessageContainingAll("cacheguard.store", "no primary");
        });
    }

    @Test
    void aFactoryThatTheStoreRefusesLeavesTheNodeInert() {
        RedisConnectionFactory replicated =
                new LettuceConnectionFactory(new RedisStaticMasterReplicaConfiguration("127.0.0.1", REDIS.port()));
        Applications.BARE
                .withBean(RedisConnectionFactory.class, () -> replicated)
                .run(context -> assertThat(context.getBean(GuardedRedis.class).refusal(replicated))
                        .isPresent());
    }

    @Test
    void anApplicationThatUsesTheGuardsInCodeIsStoppedInstead() {
        twoFactories
                .withBean(Shop.Prices.class)
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll("cacheguard.store", "no primary"));
    }

    @Test
    void aCachesOwnSwitchBeatsTheDefault() {
        Applications.LOCAL
                .withPropertyValues("cacheguard.caches.user-profiles.enabled=false", "cacheguard.caches.shops.ttl=1m")
                .run(context -> {
                    GuardedRedis redis = context.getBean(GuardedRedis.class);
                    List<String> caches = List.of("userProfiles", "shops", "other");
                    assertThat(caches).filteredOn(redis::enabled).containsExactly("shops", "other");
                    assertThat(caches).filteredOn(redis::configured).containsExactly("userProfiles", "shops");
                });
        Applications.LOCAL
                .withPropertyValues("cacheguard.defaults.enabled=false", "cacheguard.caches.shops.enabled=true")
                .run(context -> assertThat(List.of("shops", "other"))
                        .filteredOn(context.getBean(GuardedRedis.class)::enabled)
                        .containsExactly("shops"));
    }

    @Test
    void aCacheDefinedInCodeCannotBeSwitchedOff() {
        Applications.LOCAL
                .withPropertyValues("cacheguard.caches.echoes.enabled=false")
                .run(context -> {
                    var echoes = Applications.echoes(context);
                    echoes.get("k");
                    assertThat(echoes.get("k", _ -> Optional.of("loaded again")))
                            .contains("k");
                });
    }

    @Test
    void aWrongNearTtlIsNamed() {
        Applications.LOCAL
                .withPropertyValues("cacheguard.caches.shops.near-ttl=-1s")
                .run(context ->
                        assertThat(context).getFailure().hasStackTraceContaining("cacheguard.caches.shops.near-ttl"));
    }

    private static RedisConnectionFactory onDatabase(int database) {
        RedisStandaloneConfiguration server = new RedisStandaloneConfiguration("127.0.0.1", REDIS.port());
        server.setDatabase(database);
        return new LettuceConnectionFactory(server);
    }
}
