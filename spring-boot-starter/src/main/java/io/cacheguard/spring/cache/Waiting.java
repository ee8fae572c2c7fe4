package io.cacheguard.spring.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Loader;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * How a call waits. Both kinds of call are written as one chain of futures; those of a blocking call are all complete by the
 * time that they are returned, so its every step runs on its own thread.
 */
enum Waiting {
    ON_THIS_THREAD,
    WITHOUT_A_THREAD;

    /** A step that may throw anything, as a method can. */
    @FunctionalInterface
    interface Step<T> {
        CompletableFuture<? extends T> begin() throws Throwable;
    }

    /** Wraps a failure as a stage would, so that exactly one layer comes off at the end, even if it is itself a wrapper. */
    static <T> CompletableFuture<? extends T> attempt(Step<T> step) {
        try {
            return step.begin();
        } catch (Throwable failure) {
            return failedFuture(new CompletionException(failure));
        }
    }

    /** Goes on when the stage has ended, either way. */
    static <T, R> CompletableFuture<R> afterEither(
            CompletableFuture<T> stage, BiFunction<T, @Nullable Throwable, CompletableFuture<R>> next) {
        return stage.<CompletionStage<R>>handle(next).thenCompose(going -> going);
    }

    static Throwable cause(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }

    /** Returns the result of a blocking call, or throws what the call threw. */
    static <T> T result(CompletableFuture<T> call) throws Throwable {
        try {
            return call.join();
        } catch (CompletionException failure) {
            throw cause(failure);
        }
    }

    CompletableFuture<Answer<Cached>> answer(Slot slot, Loader<Object, Cached> loader) {
        CacheGuard<Object, Cached> guard = slot.view().guard;
        return this == ON_THIS_THREAD
                ? completedFuture(guard.answer(slot.id(), loader))
                : guard.answerAsync(slot.id(), loader);
    }

    CompletableFuture<Optional<Answer<Cached>>> peek(Slot slot) {
        CacheGuard<Object, Cached> guard = slot.view().guard;
        return this == ON_THIS_THREAD ? completedFuture(guard.peek(slot.id())) : guard.peekAsync(slot.id());
    }

    /** Gives the end of a write on a thread that may block. */
    CompletableFuture<?> write(CompletableFuture<?> write, Executor background) {
        if (this == ON_THIS_THREAD || write.isDone()) {
            return completedFuture(write.join());
        }
        return write.thenRunAsync(() -> {}, background);
    }
}
