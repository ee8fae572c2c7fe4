package io.cacheguard.domain.event;

import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/** Surrounds each call of a loader, as with a trace span. */
@FunctionalInterface
public interface LoadObserver {

    LoadObserver NONE = (cache, keys, load) -> {
        var _ = load.get();
    };

    /**
     * Calls {@code load} once, on this thread, and throws nothing. A blocking loader has ended when that call returns, and
     * an asynchronous one ends with the stage. A failure fails the stage, and is never thrown.
     */
    void observe(String cache, int keys, Supplier<CompletionStage<?>> load);
}
