package io.cacheguard.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Which {@code cacheguard.*} names stop start-up. */
final class SpellingTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cacheguard.stor                                | cacheguard.store
            cacheguard.hold.time                           | cacheguard.hold-time
            cacheguard.zookeeper.connection-string         | cacheguard.zookeeper.connect-string
            cacheguard.default.ttl                         | cacheguard.defaults.ttl
            cacheguard.ttl                                 | cacheguard.defaults.ttl
            cacheguard.defaults.tll                        | cacheguard.defaults.ttl
            cacheguard.cache.shops.ttl                     | cacheguard.caches.shops.ttl
            cacheguard.caches.shops.jiter                  | cacheguard.caches.shops.jitter
            cacheguard.caches.shops.absnt.ttl              | cacheguard.caches.shops.absent-ttl
            cacheguard.caches[a.b].near-bytes              | cacheguard.caches[a.b].near-size
            cacheguard.caches.shops.origin-limt.max-wait   | cacheguard.caches.shops.origin-limit.max-wait
            cacheguard.shared-limits.db.concurent-loads    | cacheguard.shared-limits.db.concurrent-loads
            """)
    void aMisspeltPropertyIsNamedWithTheNearestSetting(String written, String meant) {
        Applications.LOCAL
                .withPropertyValues(written + "=secret")
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessage("%s is not a setting. Did you mean %s?", written, meant));
    }

    @Test
    void allMisspeltPropertiesAreNamedAtOnceEvenWithLazyBeans() {
        Applications.LOCAL
                .withInitializer(context ->
                        context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
                .withPropertyValues("cacheguard.lese=1s", "cacheguard.caches.shops=1m")
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll("cacheguard.lese is", "cacheguard.caches.shops is"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"CACHEGUARD_HOLD_TIM", "CACHEGUARD_DEFAULTS_EXPIRY", "CACHEGUARD_CACHES_SHOPS_LIFETIME"})
    void aMisspeltVariableIsNamed(String variable) {
        Applications.LOCAL
                .withInitializer(Applications.variables(variable + "=1s"))
                .run(context ->
                        assertThat(context).getFailure().rootCause().hasMessageStartingWith(variable + " is not"));
    }

    @Test
    void theRemovedRolloutSettingNamesWhatReplacedIt() {
        List.of(
                        Applications.LOCAL.withPropertyValues("cacheguard.rollout=off"),
                        Applications.LOCAL.withInitializer(Applications.variables("CACHEGUARD_ROLLOUT=done")))
                .forEach(application -> application.run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll("removed", "cacheguard.enabled=false", "NAME.enabled=false")));
    }

    @Test
    void everySpellingThatBootBindsIsAcceptedAndSoAreTheVariablesOfKubernetes() {
        Applications.LOCAL
                .withPropertyValues("cacheguard.holdTime=5s", "cacheguard.packages[0]=a.b", "cacheguard.caches=")
                .withInitializer(Applications.variables(
                        "CACHEGUARD_WARM_UP_TIMEOUT=6s",
                        "CACHEGUARD_BACKENDTIMEOUT=7s",
                        "CACHEGUARD_PACKAGES_0=c.d",
                        "CACHEGUARD_PORT=tcp://127.0.0.1:8080",
                        "CACHEGUARD_PORT_8080_TCP_PORT=8080",
                        "CACHEGUARD_SERVICE_HOST=127.0.0.1"))
                .run(context -> {
                    CacheGuardProperties settings = context.getBean(CacheGuardProperties.class);
                    assertThat(List.of(settings.holdTime(), settings.warmUpTimeout(), settings.backendTimeout()))
                            .containsExactly("5s", "6s", "7s");
                    assertThat(settings.packages()).containsExactly("c.d");
                });
    }

    @Test
    void anApplicationDeclaresPropertiesOfItsOwnInItsMetadata(@TempDir Path classes) throws IOException {
        Files.writeString(
                Files.createDirectory(classes.resolve("META-INF")).resolve("spring-configuration-metadata.json"), """
                {"properties": [{"name": "cacheguard.shop-sign"}]}""");
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
            ApplicationContextRunner application = Applications.LOCAL.withClassLoader(loader);
            application
                    .withPropertyValues("cacheguard.shopSign=open")
                    .run(context -> assertThat(context).hasNotFailed());
            application
                    .withPropertyValues("cacheguard.shop-sing=open")
                    .run(context -> assertThat(context)
                            .getFailure()
                            .rootCause()
                            .hasMessageEndingWith("Did you mean cacheguard.shop-sign?"));
        }
    }
}
