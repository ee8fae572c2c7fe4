package io.cacheguard.spring.cache;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache.ValueWrapper;
import org.springframework.cache.interceptor.CacheOperationInvoker;

/** Runs a call that returns a future. The result is complete only when the call's writes are. */
@SuppressWarnings("FutureReturnValueIgnored") // Each future becomes a part of the result.
record FutureCall(AnnotatedCall call) {

    @Nullable
    Object run(Function<CacheOperationInvoker, @Nullable Object> springs, CacheOperationInvoker invoker) {
        Object result = call.begin(springs, invoker, () -> load(invoker));
        return result instanceof CompletionStage<?> stage && call.isGuarded()
                ? call.writes.finishAfter(stage.toCompletableFuture())
                : call.writes.finishHere(result);
    }

    private CompletableFuture<@Nullable Object> load(CacheOperationInvoker invoker) {
        CompletableFuture<Void> settled = new CompletableFuture<>();
        CompletableFuture<@Nullable Object> result = settled.thenCompose(_ ->
                call.wasServed() ? completedFuture(requireNonNull(call.served()).get()) : method(invoker));
        call.whenSettled(failure -> {
            var _ = failure == null ? settled.complete(null) : settled.completeExceptionally(failure);
        });
        return result;
    }

    private CompletableFuture<@Nullable Object> method(CacheOperationInvoker invoker) {
        CompletableFuture<?> result;
        try {
            result = ((CompletionStage<?>) call.invokeForResult(invoker)).toCompletableFuture();
        } catch (RuntimeException failure) {
            result = failedFuture(AnnotatedCall.cause(failure));
        }
        return result.handle((value, failure) -> {
            ValueWrapper instead = call.ended(failure == null ? null : AnnotatedCall.cause(failure), value == null);
            if (instead == null && failure != null) {
                throw failure instanceof CompletionException wrapped ? wrapped : new CompletionException(failure);
            }
            return instead == null ? value : instead.get();
        });
    }
}
