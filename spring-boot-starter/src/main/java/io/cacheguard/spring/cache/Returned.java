package io.cacheguard.spring.cache;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.lang.reflect.TypeVariable;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.util.ObjectUtils;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/**
 * What a method returns, and how its caller gets that.
 *
 * @param type of the value that is cached: what is inside an {@code Optional}, a future or a {@code Mono}
 */
record Returned(Kind kind, ResolvableType type, @Nullable ReactiveAdapter adapter) {

    enum Kind {
        VALUE,
        OPTIONAL,
        FUTURE,
        /** A {@code Mono}, or its like from another library. */
        SINGLE,
        /** A {@code Flux} or its like, which is cached as a list. */
        MANY
    }

    static Returned by(Method method, Class<?> target) {
        ResolvableType returned = returnType(method, target);
        Class<?> raw = returned.toClass();
        ResolvableType inside = returned.getGeneric(0).resolve() == null ? Formats.ANY : returned.getGeneric(0);
        ReactiveAdapter adapter = ReactiveAdapterRegistry.getSharedInstance().getAdapter(raw);
        if (raw == Optional.class) {
            return new Returned(Kind.OPTIONAL, inside, null);
        } else if (raw == CompletableFuture.class || raw == CompletionStage.class) {
            return new Returned(Kind.FUTURE, inside, null);
        } else if (adapter == null) {
            return new Returned(Kind.VALUE, raw == void.class ? Formats.ANY : returned, null);
        }
        return adapter.isMultiValue()
                ? new Returned(Kind.MANY, ResolvableType.forClassWithGenerics(List.class, inside), adapter)
                : new Returned(Kind.SINGLE, inside, adapter);
    }

    /** The implementation knows best, unless it is generic, as that of a Spring Data repository is. */
    private static ResolvableType returnType(Method method, Class<?> target) {
        Method specific = BridgeMethodResolver.findBridgedMethod(AopUtils.getMostSpecificMethod(method, target));
        ResolvableType implemented =
                ResolvableType.forType(GenericTypeResolver.resolveType(specific.getGenericReturnType(), target));
        ResolvableType declared = ResolvableType.forMethodReturnType(method);
        boolean open = implemented.getType() instanceof TypeVariable || implemented.hasUnresolvableGenerics();
        return open && !declared.hasUnresolvableGenerics() ? declared : implemented;
    }

    @Nullable
    Object of(CachedCall call) throws Throwable {
        return switch (kind) {
            case VALUE -> call.block(value -> value);
            case OPTIONAL -> Optional.ofNullable(call.block(ObjectUtils::unwrapOptional));
            case FUTURE -> future(call);
            case SINGLE, MANY -> published(call, requireNonNull(adapter));
        };
    }

    private static CompletableFuture<?> future(CachedCall call) throws Throwable {
        Object made = call.proceedUnlessItReads();
        return call.begin(
                Enclosing.thisThread(), () -> ((CompletionStage<?>) madeOrCalled(made, call)).toCompletableFuture());
    }

    /** Nothing is read until somebody subscribes. A subscriber that cancels leaves the load and the writes to go on. */
    private Object published(CachedCall call, ReactiveAdapter adapter) throws Throwable {
        Object made = call.proceedUnlessItReads();
        if (kind == Kind.SINGLE) {
            return adapter.fromPublisher(subscribed(call, made, Mono::from));
        }
        return adapter.fromPublisher(
                call.reads()
                        ? subscribed(call, null, many -> Flux.from(many).collectList())
                                .flatMapIterable(list -> (List<?>) list)
                        : streamed(call, made));
    }

    /** Passes each element on as it comes, and ends once the writes are done. */
    private Flux<Object> streamed(CachedCall call, @Nullable Object made) {
        return Flux.create(sink -> subscribed(
                        call, made, many -> Flux.from(many).doOnNext(sink::next).collectList())
                .subscribe(all -> {}, sink::error, sink::complete, Context.of(sink.contextView())));
    }

    private Mono<Object> subscribed(
            CachedCall call, @Nullable Object made, Function<Publisher<Object>, Mono<?>> asMono) {
        return Mono.deferContextual(context -> {
            Waiting.Step<?> method = () -> asMono.apply(requireNonNull(adapter).toPublisher(madeOrCalled(made, call)))
                    .contextWrite(Enclosing.thisThread().addedTo(context))
                    .toFuture();
            return Mono.fromFuture(call.begin(Enclosing.subscriber(context), method), /* suppressCancel= */ true);
        });
    }

    private static Object madeOrCalled(@Nullable Object made, CachedCall call) throws Throwable {
        return made != null ? made : call.proceedAsync();
    }
}
