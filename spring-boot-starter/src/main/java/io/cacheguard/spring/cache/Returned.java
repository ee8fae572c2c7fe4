package io.cacheguard.spring.cache;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.ResolvableType;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * What a method returns, and how its caller gets that.
 *
 * @param type of the value that is cached: what is inside an {@code Optional}, a future or a {@code Mono}
 */
record Returned(Kind kind, ResolvableType type) {

    enum Kind {
        VALUE,
        OPTIONAL,
        FUTURE,
        MONO,
        /** Cached as a list. */
        FLUX
    }

    static Returned by(Method method, Class<?> target) {
        Method specific = BridgeMethodResolver.findBridgedMethod(AopUtils.getMostSpecificMethod(method, target));
        ResolvableType returned =
                ResolvableType.forType(GenericTypeResolver.resolveType(specific.getGenericReturnType(), target));
        Class<?> raw = returned.toClass();
        ResolvableType inside = returned.getGeneric(0).resolve() == null
                ? ResolvableType.forClass(Object.class)
                : returned.getGeneric(0);
        if (raw == Optional.class) {
            return new Returned(Kind.OPTIONAL, inside);
        } else if (raw == CompletableFuture.class || raw == CompletionStage.class) {
            return new Returned(Kind.FUTURE, inside);
        } else if (raw == Mono.class) {
            return new Returned(Kind.MONO, inside);
        } else if (raw == Flux.class) {
            return new Returned(Kind.FLUX, ResolvableType.forClassWithGenerics(List.class, inside));
        }
        return new Returned(Kind.VALUE, raw == void.class ? ResolvableType.forClass(Object.class) : returned);
    }

    @Nullable
    Object of(CachedCall call) throws Throwable {
        return switch (kind) {
            case VALUE -> call.block();
            case OPTIONAL -> Optional.ofNullable(call.block());
            case FUTURE ->
                call.begin(() -> ((CompletionStage<?>)
                                requireNonNull(call.proceed(), "A cached method returned null instead of a future"))
                        .toCompletableFuture());
            case MONO -> deferred(call, published -> (Mono<?>) published);
            case FLUX ->
                deferred(call, published -> ((Flux<?>) published).collectList())
                        .flatMapIterable(list -> (List<?>) list);
        };
    }

    /** Nothing is read until somebody subscribes. A method that will run in any case is called at once, as Spring does. */
    private static Mono<Object> deferred(CachedCall call, Function<Object, Mono<?>> asMono) throws Throwable {
        Object made = call.reads() ? null : call.proceed();
        return Mono.deferContextual(context -> Mono.fromFuture(
                call.begin(() -> asMono.apply(requireNonNull(
                                made != null ? made : call.proceed(),
                                "A cached method returned null instead of a publisher"))
                        .contextWrite(context)
                        .toFuture()),
                /* suppressCancel= */ true));
    }
}
