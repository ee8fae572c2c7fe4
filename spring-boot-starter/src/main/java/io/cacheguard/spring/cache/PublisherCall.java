package io.cacheguard.spring.cache;

import static java.util.Objects.requireNonNull;

import io.cacheguard.spring.async.ReactiveStarts;
import io.cacheguard.spring.async.ReactiveTransaction;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.cache.Cache.ValueWrapper;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.core.ReactiveAdapter;
import org.springframework.util.function.SingletonSupplier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Runs a call that returns a publisher. Nothing is read or held until somebody subscribes, and it ends only when its writes have.
 * Further subscribers get the first one's hit, or subscribe to the method's publisher again.
 */
@SuppressWarnings("FutureReturnValueIgnored") // After a cancellation nobody waits for the writes.
final class PublisherCall {
    private final AnnotatedCall call;
    private final ReactiveStarts starts;
    private final boolean many;

    /** Spring goes on collecting a {@code Flux} that its subscriber has cancelled, and caches it. */
    private volatile boolean collecting;

    private volatile boolean cancelled;

    PublisherCall(AnnotatedCall call, ReactiveStarts starts) {
        this.call = call;
        this.starts = starts;
        this.many = call.returned.kind() == Returned.Kind.MANY;
    }

    @Nullable
    Object run(Function<CacheOperationInvoker, @Nullable Object> springs, CacheOperationInvoker invoker) {
        Object result = call.begin(springs, invoker, () -> declared(load(SingletonSupplier.of(() -> method(invoker)))));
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
        return declared(source.onErrorResume(failure -> finish.then(Mono.error(failure)))
                .concatWith(finish)
                .doOnCancel(() -> {
                    cancelled = true;
                    finishIfAbandoned();
                }));
    }

    private Flux<Object> load(Supplier<Flux<Object>> method) {
        return Flux.defer(() -> {
            AtomicReference<@Nullable Throwable> refusal = new AtomicReference<>();
            Executor whenSettled = task -> call.whenSettled(failure -> {
                refusal.set(failure);
                task.run();
            });
            return Flux.defer(() -> Optional.ofNullable(refusal.get())
                            .map(Flux::error)
                            .orElseGet(() -> call.wasServed() ? elements(call.served()) : watched(method.get())))
                    .subscribeOn(Schedulers.fromExecutor(whenSettled), /* requestOnSeparateThread= */ false);
        });
    }

    private Flux<Object> method(CacheOperationInvoker invoker) {
        try {
            return Flux.from(publisher(call.invokeForResult(invoker)))
                    .contextWrite(context -> context.put(Call.class, call));
        } catch (RuntimeException failure) {
            return Flux.error(AnnotatedCall.cause(failure));
        }
    }

    private Flux<Object> watched(Flux<Object> method) {
        AtomicBoolean empty = new AtomicBoolean(true);
        collecting = many;
        return method.doOnNext(_ -> {
                    if (empty.getAndSet(false) && many) {
                        call.streams();
                    }
                })
                .concatWith(Flux.defer(() -> elements(call.ended(null, empty.get()))))
                .onErrorResume(failure -> {
                    ValueWrapper instead = call.ended(failure, false);
                    return instead != null && empty.get() ? elements(instead) : Flux.error(failure);
                })
                .doFinally(_ -> {
                    collecting = false;
                    finishIfAbandoned();
                });
    }

    private void finishIfAbandoned() {
        if (cancelled && !collecting) {
            cancelled = false;
            call.writes.finishAsync();
        }
    }

    private Flux<Object> elements(@Nullable ValueWrapper cached) {
        Object value = cached == null ? null : cached.get();
        return many && value instanceof Iterable<?> list ? Flux.fromIterable(list) : Flux.from(Mono.justOrEmpty(value));
    }

    @SuppressWarnings("unchecked") // Every publisher gives objects.
    private Publisher<Object> publisher(Object result) {
        return result instanceof Publisher
                ? (Publisher<Object>) result
                : requireNonNull(call.returned.adapter()).toPublisher(result);
    }

    /** A single value is passed on only at the end, and so after the writes. */
    private Object declared(Flux<Object> elements) {
        Publisher<Object> publisher = many ? elements : elements.singleOrEmpty();
        ReactiveAdapter adapter = call.returned.adapter();
        return adapter == null ? publisher : adapter.fromPublisher(publisher);
    }
}
