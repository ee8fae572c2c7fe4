package io.cacheguard.spring;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.cacheguard.adapters.local.LocalLocks;
import io.cacheguard.adapters.local.LocalStore;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.application.codec.FieldCodecs;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.KeyScope;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.WaitAbortedException;
import io.cacheguard.domain.WaitAbortedException.Reason;
import io.cacheguard.domain.codec.ValueCodec;
import io.cacheguard.domain.codec.ValueCodecs;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.event.CacheListener;
import io.cacheguard.domain.event.LoadObserver;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.time.Ticker;
import io.cacheguard.domain.transaction.Transactions;
import io.cacheguard.testkit.FakeClock;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.config.DestructionAwareBeanPostProcessor;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.ApplicationContext;
import org.springframework.core.task.TaskDecorator;

/** How the starter's beans make way for the application's. */
final class BeansTest {

    private static final ThreadLocal<String> TENANT = ThreadLocal.withInitial(() -> "none");

    @Test
    void springBootFindsTheAutoConfiguration() {
        assertThat(ImportCandidates.load(AutoConfiguration.class, null))
                .contains(CacheGuardAutoConfiguration.class.getName());
    }

    @Test
    void theApplicationsStoreAndLockReplaceRedis() {
        LocalStore store = new LocalStore();
        Applications.BARE
                .withBean(CacheStore.class, () -> store)
                .withBean(LockProvider.class, LocalLocks::new)
                .run(context -> {
                    assertThat(context).hasSingleBean(CacheStore.class).hasSingleBean(LockProvider.class);
                    assertThat(Applications.echoes(context).get("k")).contains("k");

                    try (CacheGuards other =
                            CacheGuards.builder(store, new LocalLocks()).build()) {
                        assertThat(other.define("echoes", String.class, String.class)
                                        .build(key -> Optional.empty())
                                        .get("k"))
                                .contains("k");
                    }
                });
    }

    @Test
    void theApplicationsCodecsAreUsed() {
        List<Type> asked = new ArrayList<>();
        ValueCodecs codecs = new ValueCodecs() {
            @Override
            public <V> ValueCodec<V> forType(Type type) {
                asked.add(type);
                return new FieldCodecs().forType(type);
            }
        };
        Applications.LOCAL.withBean(ValueCodecs.class, () -> codecs).run(context -> {
            Applications.echoes(context);
            assertThat(asked).containsExactly(String.class);
        });
    }

    @Test
    void theApplicationsTransactionsAreUsed() {
        AtomicBoolean asked = new AtomicBoolean();
        Transactions transactions = () -> {
            asked.set(true);
            return Optional.empty();
        };
        Applications.LOCAL.withBean(Transactions.class, () -> transactions).run(context -> {
            Applications.echoes(context).invalidate("k");
            assertThat(asked).isTrue();
        });
    }

    @Test
    void theApplicationsGuardsReplaceTheStarters() {
        CacheGuards own =
                CacheGuards.builder(new LocalStore(), new LocalLocks()).build();
        Applications.LOCAL
                .withBean(CacheGuards.class, () -> own)
                .run(context -> assertThat(context).getBean(CacheGuards.class).isSameAs(own));
    }

    @Test
    void everyListenerBeanHearsEvents() {
        List<CacheEvent> first = new CopyOnWriteArrayList<>();
        List<CacheEvent> second = new CopyOnWriteArrayList<>();
        Applications.LOCAL
                .withBean("first", CacheListener.class, () -> first::add)
                .withBean("second", CacheListener.class, () -> second::add)
                .run(context -> {
                    Applications.echoes(context).get("k");
                    CacheEvent answered = new CacheEvent.Answered("echoes", Source.ORIGIN, false);
                    assertThat(first).contains(answered);
                    assertThat(second).contains(answered);
                });
    }

    @Test
    void theApplicationsTaskDecoratorCarriesEachCallersContextToItsBackgroundLoad() {
        TaskDecorator carriesTenant = task -> {
            String callers = TENANT.get();
            return () -> {
                TENANT.set(callers);
                try {
                    task.run();
                } finally {
                    TENANT.remove();
                }
            };
        };
        Applications.LOCAL
                .withBean(TaskDecorator.class, () -> carriesTenant)
                .run(context -> assertThat(
                                List.of(tenantOfLoadFor("north", context), tenantOfLoadFor("south", context)))
                        .containsExactly("north", "south"));
    }

    @Test
    void ofSeveralTaskDecoratorsNoneIsGuessed() {
        TaskDecorator unwanted = task -> {
            throw new AssertionError("This decorator was picked");
        };
        Applications.LOCAL
                .withBean("first", TaskDecorator.class, () -> unwanted)
                .withBean("second", TaskDecorator.class, () -> unwanted)
                .run(context -> assertThat(tenantOfLoadFor("north", context)).isEqualTo("none"));
    }

    @ParameterizedTest
    @CsvSource({
        "io.cacheguard.spring, com.example, 1",
        "com.example, 'org.example, io.cacheguard.spring', 1",
        "com.example, org.example, 2"
    })
    void anObjectIsCachedOnlyIfItsClassIsInTheApplicationsOrAnAddedPackage(
            String own, String added, int expectedLoads) {
        record Sign(String text) {}
        Applications.LOCAL
                .withInitializer(context ->
                        AutoConfigurationPackages.register((BeanDefinitionRegistry) context.getBeanFactory(), own))
                .withPropertyValues("cacheguard.packages=" + added)
                .run(context -> {
                    AtomicInteger loads = new AtomicInteger();
                    CacheGuard<String, Object> signs = context.getBean(CacheGuards.class)
                            .define("signs", String.class, Object.class)
                            .build(key -> {
                                loads.incrementAndGet();
                                return Optional.of(new Sign(key));
                            });
                    signs.get("open");
                    assertThat(signs.get("open")).contains(new Sign("open"));
                    assertThat(loads).hasValue(expectedLoads);
                });
    }

    @Test
    void aKeyScopeBeanKeepsTenantsApart() {
        AtomicReference<String> tenant = new AtomicReference<>("north");
        Applications.LOCAL.withBean(KeyScope.class, () -> tenant::get).run(context -> {
            CacheGuard<String, String> echoes = Applications.echoes(context);
            echoes.get("k", key -> Optional.of("north's"));
            tenant.set("south");
            assertThat(echoes.get("k", key -> Optional.of("south's"))).contains("south's");
        });
    }

    @Test
    void aLoadObserverBeanSurroundsEachLoad() {
        List<String> observed = new ArrayList<>();
        LoadObserver observer = (cache, keys, load) -> {
            observed.add(cache);
            LoadObserver.NONE.observe(cache, keys, load);
        };
        Applications.LOCAL.withBean(LoadObserver.class, () -> observer).run(context -> {
            assertThat(Applications.echoes(context).get("k")).contains("k");
            assertThat(observed).containsExactly("echoes");
        });
    }

    @Test
    void aFakeClockBeanTimesBothTheGuardsAndTheLocalStore() {
        FakeClock clock = new FakeClock();
        Applications.LOCAL.withBean(FakeClock.class, () -> clock).run(context -> {
            CacheGuard<String, String> echoes = Applications.echoes(context);
            echoes.get("k");
            clock.advance(Duration.ofMinutes(20));
            assertThat(echoes.answer("k").source()).isEqualTo(Source.NEAR);
            clock.advance(Duration.ofMinutes(11));
            assertThat(echoes.answer("k").source()).isEqualTo(Source.ORIGIN);
        });
    }

    @Test
    void aTickerWithoutASchedulerIsRefused() {
        Applications.LOCAL
                .withBean(Ticker.class, Ticker::system)
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining("Scheduler bean"));
    }

    @Test
    void aFakeClockIsRefusedWithRedis() {
        Applications.BARE
                .withBean(FakeClock.class)
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll("cacheguard.store", "Ticker"));
    }

    @Test
    void closingTheContextClosesTheGuards() {
        Applications.LOCAL.run(context -> {
            CacheGuard<String, String> echoes = Applications.echoes(context);

            context.close();

            assertThatThrownBy(() -> echoes.get("k"))
                    .isInstanceOfSatisfying(
                            WaitAbortedException.class,
                            e -> assertThat(e.reason()).isEqualTo(Reason.CLOSED));
        });
    }

    @Test
    void theGuardsAreClosedBeforeALockOfTheApplicationsOwn() {
        AtomicReference<CacheGuard<String, String>> echoes = new AtomicReference<>();
        AtomicReference<Throwable> readAtTheLocksEnd = new AtomicReference<>();
        DestructionAwareBeanPostProcessor witness = (bean, _) -> {
            if (bean instanceof LocalLocks) {
                readAtTheLocksEnd.set(catchThrowable(() -> echoes.get().get("k")));
            }
        };
        Applications.LOCAL
                .withBean(LockProvider.class, LocalLocks::new)
                .withInitializer(context -> context.getBeanFactory().addBeanPostProcessor(witness))
                .run(context -> echoes.set(Applications.echoes(context)));

        assertThat(readAtTheLocksEnd.get()).isInstanceOf(WaitAbortedException.class);
    }

    @Test
    void eachPartIsClosedBeforeWhatItUsesEvenIfOneFails() {
        List<String> closed = new ArrayList<>();
        NodeShutdown shutdown = new NodeShutdown();
        shutdown.<AutoCloseable>closing(() -> closed.add("store"));
        shutdown.<AutoCloseable>closing(() -> {
            throw new IllegalStateException("The outbox cannot be closed");
        });
        shutdown.<AutoCloseable>closing(() -> closed.add("guards"));

        shutdown.destroy();

        assertThat(closed).containsExactly("guards", "store");
    }

    private static String tenantOfLoadFor(String tenant, ApplicationContext context) throws Exception {
        CacheGuard<String, String> tenants = context.getBean(CacheGuards.class)
                .define(tenant, String.class, String.class)
                .build(key -> Optional.of(TENANT.get()));
        TENANT.set(tenant);
        try {
            return tenants.getAsync("k").get(10, SECONDS).orElseThrow();
        } finally {
            TENANT.remove();
        }
    }
}
