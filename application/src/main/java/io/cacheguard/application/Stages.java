package io.cacheguard.application;

import static java.util.concurrent.CompletableFuture.failedFuture;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The few things that the engine does with stages besides chaining them. */
final class Stages {

    private Stages() {}

    /** Starts an adapter's operation. If the adapter throws, against its contract, that fails the stage. */
    static <T> CompletableFuture<T> start(Supplier<? extends CompletionStage<T>> operation) {
        try {
            return operation.get().toCompletableFuture();
        } catch (RuntimeException e) {
            return failedFuture(e);
        }
    }

    /** Ends a chain that nobody waits for. The action gets the result or the bare failure; the other is null. */
    @SuppressWarnings("FutureReturnValueIgnored") // The action is where a failure is handled.
    static <T> void whenDone(CompletionStage<T> stage, BiConsumer<T, @Nullable Throwable> action) {
        stage.whenComplete((value, failure) -> action.accept(value, failure == null ? null : bare(failure)));
    }

    static Throwable bare(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }

    /** Ends when all the stages have. */
    static CompletableFuture<Void> all(List<? extends CompletionStage<?>> stages) {
        return CompletableFuture.allOf(
                stages.stream().map(CompletionStage::toCompletableFuture).toArray(CompletableFuture<?>[]::new));
    }

    /** Runs the action when the stage ends, either way. */
    static void always(CompletionStage<?> stage, Runnable action) {
        whenDone(stage, (value, failure) -> action.run());
    }
}
