package io.cacheguard.spring.operations;

import io.cacheguard.domain.event.LoadObserver;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.util.function.SingletonSupplier;

/**
 * Puts an observation around each call of a loader, so that the origin's spans have it as their parent. It begins once
 * all beans exist, since a registry's handlers may need a bean that uses a cache.
 */
final class ObservedLoads implements LoadObserver, SmartInitializingSingleton {
    private static final Logger LOG = LoggerFactory.getLogger(ObservedLoads.class);

    private final AtomicBoolean failureLogged = new AtomicBoolean();
    private final ObjectProvider<ObservationRegistry> registries;
    private volatile ObservationRegistry registry = ObservationRegistry.NOOP;

    ObservedLoads(ObjectProvider<ObservationRegistry> registries) {
        this.registries = registries;
    }

    @Override
    public void afterSingletonsInstantiated() {
        registries.ifUnique(unique -> registry = unique);
    }

    @Override
    public void observe(String cache, int keys, Supplier<CompletionStage<?>> load) {
        Supplier<CompletionStage<?>> once = SingletonSupplier.of(load);
        try {
            surround(cache, keys, once);
        } catch (RuntimeException e) {
            if (!failureLogged.getAndSet(true)) {
                LOG.warn("An observation handler failed; loads go on. Later failures are not logged.", e);
            }
            var _ = once.get();
        }
    }

    private void surround(String cache, int keys, Supplier<CompletionStage<?>> load) {
        Observation observation = Observation.createNotStarted("cacheguard.loader", registry)
                .contextualName("load " + cache)
                .lowCardinalityKeyValue("cache", cache)
                .highCardinalityKeyValue("keys", Integer.toString(keys))
                .start();
        var _ = observation.scoped(load).whenComplete((values, failure) -> {
            if (failure != null) {
                observation.error(
                        failure instanceof CompletionException && failure.getCause() != null
                                ? failure.getCause()
                                : failure);
            }
            observation.stop();
        });
    }
}
