package io.cacheguard.spring.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.data.redis.cache.RedisCacheConfiguration.defaultCacheConfig;

import io.cacheguard.domain.KeyScope;
import io.cacheguard.testkit.FakeClock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.Cache;
import org.springframework.core.task.TaskDecorator;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import reactor.core.publisher.Mono;

/** The tenant is in a thread-local, and each way of keeping tenants apart is tried. */
final class TenantsTest {
    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    private static final TaskDecorator CARRY_TENANT = task -> {
        String tenant = TENANT.get();
        return () -> as(tenant, () -> {
            task.run();
            return null;
        });
    };

    enum Separation {
        KEY_PREFIX,
        KEY_SCOPE,
        CACHE_NAME
    }

    static class ManagerByTenant extends TakeoverTest.OwnManager {
        @Override
        public Cache getCache(String name) {
            return super.getCache(TENANT.get().concat("-" + name));
        }
    }

    private final FakeClock clock = new FakeClock();
    private final List<String> loadedFor = new CopyOnWriteArrayList<>();

    @ParameterizedTest
    @EnumSource
    void eachTenantReadsAndEvictsItsOwnEntries(Separation separation) {
        application(separation).run(context -> {
            Shelf shelf = context.getBean(Shelf.class);
            for (String tenant : List.of("acme", "zenith", "acme", "zenith")) {
                assertThat(as(tenant, () -> shelf.find(1, this::load))).isEqualTo(tenant);
            }

            as("acme", () -> shelf.drop(1, () -> null));
            List.of("zenith", "acme").forEach(tenant -> as(tenant, () -> shelf.find(1, this::load)));

            assertThat(loadedFor).containsExactly("acme", "zenith", "acme");
        });
    }

    @ParameterizedTest(name = "{0}, with a TaskDecorator: {1}")
    @CsvSource({
        "KEY_PREFIX, true",
        "KEY_PREFIX, false",
        "KEY_SCOPE, true",
        "KEY_SCOPE, false",
        "CACHE_NAME, true",
        "CACHE_NAME, false"
    })
    void asynchronousMethodsRunUnderTheirCallersTenant(Separation separation, boolean carried) {
        carrying(carried, application(separation)).run(context -> {
            Shelf shelf = context.getBean(Shelf.class);

            for (String tenant : List.of("acme", "zenith", "acme", "zenith")) {
                assertThat(as(
                                tenant,
                                () -> shelf.findLater(1, () -> completedFuture(load()))
                                        .join()))
                        .isEqualTo(tenant);
                assertThat(as(
                                tenant,
                                () -> shelf.findMono(2, () -> Mono.just(load())).block()))
                        .isEqualTo(tenant);
            }

            assertThat(loadedFor).hasSize(4);
        });
    }

    /**
     * Which thread subscribes to the method's result is a race, so many keys are tried. A manager that chooses the cache needs the
     * decorator, since Spring asks it only once, at the call.
     */
    @ParameterizedTest(name = "{0}, with a TaskDecorator: {1}")
    @CsvSource({"KEY_PREFIX, true", "KEY_PREFIX, false", "KEY_SCOPE, true", "KEY_SCOPE, false", "CACHE_NAME, true"})
    void aMonoThatAnotherTenantSubscribesToLeavesNeitherWithTheOthersValue(Separation separation, boolean carried) {
        carrying(carried, application(separation)).run(context -> {
            Shelf shelf = context.getBean(Shelf.class);
            LongStream.range(0, 300).forEach(id -> {
                Mono<String> acmes = as("acme", () -> shelf.findMono(id, () -> Mono.fromSupplier(this::load)));

                as("zenith", acmes::block);

                for (String tenant : List.of("acme", "zenith")) {
                    assertThat(as(tenant, () -> shelf.find(id, this::load))).isEqualTo(tenant);
                }
            });
        });
    }

    @ParameterizedTest
    @EnumSource
    void anAsynchronousWriteThatEndsOnAnotherThreadIsItsCallers(Separation separation) {
        application(separation).run(context -> {
            Shelf shelf = context.getBean(Shelf.class);
            CompletableFuture<String> saving = new CompletableFuture<>();
            CompletableFuture<String> saved = as("acme", () -> shelf.saveLater(1, () -> saving));

            as("zenith", () -> saving.complete("saved"));
            saved.join();

            assertThat(as("acme", () -> shelf.find(1, this::load))).isEqualTo("saved");
            assertThat(as("zenith", () -> shelf.find(1, this::load))).isEqualTo("zenith");
        });
    }

    /** The reads go on through the time for an early refresh, and into the grace. */
    @ParameterizedTest(name = "{0}, with a TaskDecorator: {1}")
    @CsvSource({
        "KEY_PREFIX, true",
        "KEY_PREFIX, false",
        "KEY_SCOPE, true",
        "KEY_SCOPE, false",
        "CACHE_NAME, true",
        "CACHE_NAME, false"
    })
    void noRefreshRunsUnderAnotherTenantOrNone(Separation separation, boolean carried) {
        carrying(carried, application(separation))
                .withBean(FakeClock.class, () -> clock)
                .withPropertyValues("cacheguard.defaults.ttl=2s", "cacheguard.defaults.grace=2s")
                .run(context -> {
                    Shelf shelf = context.getBean(Shelf.class);

                    for (int step = 0; step < 200; step++) {
                        clock.advance(Duration.ofMillis(step % 50 == 49 ? 2500 : 50));
                        for (String tenant : List.of("acme", "zenith")) {
                            assertThat(as(tenant, () -> shelf.find(1, this::load)))
                                    .isEqualTo(tenant);
                        }
                    }

                    assertThat(loadedFor).containsOnly("acme", "zenith").hasSizeGreaterThan(2);
                });
    }

    private String load() {
        String tenant = String.valueOf(TENANT.get());
        loadedFor.add(tenant);
        return tenant;
    }

    private static ApplicationContextRunner application(Separation separation) {
        ApplicationContextRunner application = Starter.local().withBean(Shelf.class);
        return switch (separation) {
            case KEY_PREFIX ->
                application.withBean(
                        RedisCacheConfiguration.class,
                        () -> defaultCacheConfig().computePrefixWith(name -> TENANT.get() + ":"));
            case KEY_SCOPE -> application.withBean(KeyScope.class, () -> TENANT::get);
            case CACHE_NAME -> application.withBean(ManagerByTenant.class);
        };
    }

    private static ApplicationContextRunner carrying(boolean carried, ApplicationContextRunner application) {
        return carried ? application.withBean(TaskDecorator.class, () -> CARRY_TENANT) : application;
    }

    private static <T> T as(String tenant, Callable<T> work) {
        TENANT.set(tenant);
        try {
            return work.call();
        } catch (Exception e) {
            throw new AssertionError(e);
        } finally {
            TENANT.remove();
        }
    }
}
