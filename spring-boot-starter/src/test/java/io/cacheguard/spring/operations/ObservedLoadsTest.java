package io.cacheguard.spring.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.AsyncLoader;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Loader;
import io.cacheguard.spring.Applications;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

final class ObservedLoadsTest {
    private final List<Observation.Context> stopped = new CopyOnWriteArrayList<>();
    private final ObservationRegistry registry = ObservationRegistry.create();
    private final ApplicationContextRunner application = Applications.LOCAL
            .withConfiguration(AutoConfigurations.of(CacheGuardMetricsAutoConfiguration.class))
            .withBean(ObservationRegistry.class, () -> registry);

    ObservedLoadsTest() {
        registry.observationConfig().observationHandler(new Handler() {
            @Override
            public void onStop(Observation.Context context) {
                stopped.add(context);
            }
        });
    }

    @Test
    void aLoaderRunsInItsObservationWhoseParentIsTheCallers() {
        withCache(
                key -> Optional.of(registry.getCurrentObservation().getContext().getContextualName()), cache -> {
                    Observation request = Observation.start("request", registry);

                    assertThat(request.scoped(() -> cache.get("k"))).contains("load words");
                    cache.get("k");

                    assertThat(registry.getCurrentObservation()).isNull();
                    assertThat(stopped).singleElement().satisfies(load -> {
                        assertThat(load.getName()).isEqualTo("cacheguard.loader");
                        assertThat(load.getParentObservation()).isSameAs(request);
                        assertThat(load.getAllKeyValues())
                                .extracting(pair -> pair.getKey() + "=" + pair.getValue())
                                .containsExactly("cache=words", "keys=1");
                    });
                });
    }

    @Test
    void anAsynchronousLoadIsObservedUntilItEnds() {
        CompletableFuture<Optional<String>> origin = new CompletableFuture<>();
        AsyncLoader<String, String> loader = key -> origin;
        withCache(loader, cache -> {
            CompletableFuture<Optional<String>> read = cache.getAsync("k").toCompletableFuture();
            await().until(() -> origin.getNumberOfDependents() > 0);
            assertThat(stopped).isEmpty();

            origin.complete(Optional.of("late"));

            assertThat(read.join()).contains("late");
            await().until(() -> stopped.size() == 1);
        });
    }

    @Test
    void theObservationsErrorIsWhatTheLoaderThrew() {
        IOException failure = new IOException("no origin");
        withCache(
                key -> {
                    throw failure;
                },
                cache -> {
                    assertThatThrownBy(() -> cache.get("k")).cause().isSameAs(failure);
                    assertThat(stopped)
                            .extracting(Observation.Context::getError)
                            .containsExactly(failure);
                });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBrokenHandlerNeitherStopsNorRepeatsALoad(boolean beforeTheLoad) {
        registry.observationConfig().observationHandler(new Handler() {
            @Override
            public void onStart(Observation.Context context) {
                if (beforeTheLoad) {
                    throw new IllegalStateException("broken");
                }
            }

            @Override
            public void onScopeClosed(Observation.Context context) {
                throw new IllegalStateException("broken");
            }
        });
        AtomicInteger loads = new AtomicInteger();
        withCache(key -> Optional.of("load " + loads.incrementAndGet()), cache -> {
            // On a thread of its own, since Micrometer leaves a scope open whose handler throws.
            assertThat(CompletableFuture.supplyAsync(() -> cache.get("k"), read -> new Thread(read).start())
                            .join())
                    .contains("load 1");
            assertThat(loads).hasValue(1);
        });
    }

    private void withCache(Loader<String, String> loader, Consumer<CacheGuard<String, String>> test) {
        application.run(context -> test.accept(context.getBean(CacheGuards.class)
                .define("words", String.class, String.class)
                .build(loader)));
    }

    private interface Handler extends ObservationHandler<Observation.Context> {
        @Override
        default boolean supportsContext(Observation.Context context) {
            return true;
        }
    }
}
