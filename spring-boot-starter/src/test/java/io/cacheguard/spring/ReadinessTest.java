package io.cacheguard.spring;

import static java.util.concurrent.CompletableFuture.supplyAsync;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.KeySource;
import io.cacheguard.domain.Schedule;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

final class ReadinessTest {

    private final CountDownLatch loading = new CountDownLatch(1);
    private final AtomicBoolean ready = new AtomicBoolean();

    @AutoClose("countDown")
    private final CountDownLatch originAnswers = new CountDownLatch(1);

    @Test
    void theApplicationIsReadyOnlyOnceItsPinnedKeysAreWarm() throws Exception {
        CompletableFuture<ConfigurableApplicationContext> starting = supplyAsync(() -> start("1m"));
        assertThat(loading.await(30, SECONDS)).isTrue();
        await().during(Duration.ofSeconds(1)).untilFalse(ready);

        originAnswers.countDown();

        starting.get(30, SECONDS).close();
        assertThat(ready).isTrue();
    }

    @Test
    void aWarmUpThatHangsDelaysReadinessOnlyForItsTimeout() throws Exception {
        try (var context = supplyAsync(() -> start("100ms")).get(20, SECONDS)) {
            assertThat(ready).isTrue();
            assertThat(context.getBean(CacheGuards.class).warmedUp()).isNotDone();
        }
    }

    private ConfigurableApplicationContext start(String timeout) {
        SpringApplication application = new SpringApplication(CacheGuardAutoConfiguration.class);
        application.setWebApplicationType(WebApplicationType.NONE);
        application.addInitializers((GenericApplicationContext context) -> context.registerBean(
                ApplicationRunner.class, () -> arguments -> pinAKey(context.getBean(CacheGuards.class))));
        application.addListeners(event -> {
            if (event instanceof AvailabilityChangeEvent<?> change
                    && change.getState() == ReadinessState.ACCEPTING_TRAFFIC) {
                ready.set(true);
            }
        });
        return application.run("--cacheguard.store=local", "--cacheguard.warm-up-timeout=" + timeout);
    }

    private void pinAKey(CacheGuards guards) {
        guards.define("pinned", String.class, String.class)
                .pinned(KeySource.of(List.of("k")), Schedule.every(Duration.ofHours(1)))
                .build(key -> {
                    loading.countDown();
                    originAnswers.await();
                    return Optional.of(key);
                });
    }
}
