package io.cacheguard.spring.cache;

import io.cacheguard.spring.async.ReactiveStarts;
import io.cacheguard.spring.async.ReactiveTransaction;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.cache.Cache.ValueWrapper;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.core.ReactiveAdapter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Runs a call that returns a publisher. Nothing is read or held until somebody subscribes, and it ends only when its writes have. */
record PublisherCall(AnnotatedCall call, ReactiveStarts starts) {

    @SuppressWarnings("FutureReturnValueIgnored") // After a cancellation nobody waits for the writes.
    @Nullable
    Object run(Function<CacheOperationInvoker, @Nullable Object> springs, CacheOperationInvoker invoker) {
        Object result = call.begin(springs, invoker, () -> declared(load(invoker)));
        if (!call.isGuarded() || result == null || (call.returned.suspends() && !(result instanceof Publisher))) {
            return call.writes.finishHere(result);
        }
        Mono<Object> finish = Mono.fromFuture(call.writes::finishAsync, /* suppressCancel= */ true)
                .then(Mono.empty());
        Flux<Object> source = Flux.deferContextual(context -> {
            context.<Call>getOrEmpty(Call.class).ifPresent(call::enclosedBy);
            call.writes.reopen();
            return ReactiveTransaction.join(call.caller(), starts)
                    .then(Mono.fromRunnable(call::beginsNow))
                    .thenMany(publisher(result));
        });
        Flux<Object> guarded = source.onErrorResume(failure -> finish.then(Mono.error(failure)))
                .concatWith(finish);
        return declared(guarded.doOnCancel(call.writes::finishAsync));
    }

    private Flux<Object> load(CacheOperationInvoker invoker) {
        return Mono.fromFuture(() -> call.whenSettled(() -> {
                    ValueWrapper served = call.served();
                    return served != null ? elements(served) : method(invoker);
                }))
                .flatMapMany(elements -> elements);
    }

    private Flux<Object> method(CacheOperationInvoker invoker) {
        Flux<Object> result;
        try {
            result = Flux.from(publisher(call.invokeForResult(invoker)));
        } catch (RuntimeException failure) {
            result = Flux.error(AnnotatedCall.cause(failure));
        }
        AtomicBoolean empty = new AtomicBoolean(true);
        return result.contextWrite(context -> context.put(Call.class, call))
                .doOnNext(_ -> empty.set(false))
                .concatWith(Flux.defer(() -> elements(call.ended(null, empty.get()))))
                .onErrorResume(failure -> {
                    ValueWrapper instead = call.ended(failure, false);
                    return instead != null && empty.get() ? elements(instead) : Flux.error(failure);
                });
    }

    private Flux<Object> elements(@Nullable ValueWrapper cached) {
        Object value = cached == null ? null : cached.get();
        return many() && value instanceof Iterable<?> list
                ? Flux.fromIterable(list)
                : Flux.from(Mono.justOrEmpty(value));
    }

    @SuppressWarnings("unchecked") // Every publisher gives objects.
    private Publisher<Object> publisher(Object result) {
        ReactiveAdapter adapter = call.returned.adapter();
        return adapter == null ? (Publisher<Object>) result : adapter.toPublisher(result);
    }

    /** A single value is passed on only at the end, and so after the writes. */
    private Object declared(Flux<Object> elements) {
        Publisher<Object> publisher = many() ? elements : elements.singleOrEmpty();
        ReactiveAdapter adapter = call.returned.adapter();
        return adapter == null ? publisher : adapter.fromPublisher(publisher);
    }

    private boolean many() {
        return call.returned.kind() == Returned.Kind.MANY;
    }
}
