package io.cacheguard.spring.cache;

import java.lang.reflect.Method;
import java.lang.reflect.TypeVariable;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.cache.interceptor.CacheAspectSupport;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.core.SpringProperties;
import org.springframework.util.ClassUtils;

/**
 * What a cached method returns.
 *
 * @param type of the value that is cached: what is inside an {@code Optional}, a future or a {@code Mono}, or a list for a {@code Flux}
 * @param suspends whether it is a suspending function of Kotlin, which Spring sees as returning a publisher on a miss
 */
record Returned(
        Kind kind,
        ResolvableType type,
        boolean suspends,
        @Nullable ReactiveAdapter adapter) {
    private static final ResolvableType ANY = ResolvableType.forClass(Object.class);

    private static final boolean COROUTINES_AS_PUBLISHERS =
            ClassUtils.isPresent("kotlinx.coroutines.reactor.MonoKt", Returned.class.getClassLoader());

    enum Kind {
        VALUE,
        OPTIONAL,
        FUTURE,
        /** A {@code Mono}, or its like from another library. */
        SINGLE,
        /** A {@code Flux} or its like. */
        MANY
    }

    static Returned by(Method method, Class<?> target) {
        boolean suspends = COROUTINES_AS_PUBLISHERS && KotlinDetector.isSuspendingFunction(method);
        ResolvableType returned = suspends ? ResolvableType.forMethodReturnType(method) : returnType(method, target);
        Class<?> raw = suspends ? returned.toClass() : method.getReturnType();
        ResolvableType inside = returned.getGeneric(0).resolve() == null ? ANY : returned.getGeneric(0);
        ReactiveAdapter adapter = ReactiveAdapterRegistry.getSharedInstance().getAdapter(raw);
        if (suspends) {
            return new Returned(adapter != null && adapter.isMultiValue() ? Kind.MANY : Kind.SINGLE, ANY, true, null);
        } else if (raw == Optional.class) {
            return new Returned(Kind.OPTIONAL, inside, false, null);
        } else if (raw == CompletableFuture.class || raw == CompletionStage.class) {
            return new Returned(Kind.FUTURE, inside, false, null);
        } else if (adapter == null
                || SpringProperties.getFlag(CacheAspectSupport.IGNORE_REACTIVESTREAMS_PROPERTY_NAME)) {
            // The type of a Kotlin function's result may be a value class, which is not the class of what it returns.
            boolean unknown = method.getName().contains("-");
            return new Returned(Kind.VALUE, unknown ? ANY : returned, false, null);
        }
        return adapter.isMultiValue()
                ? new Returned(Kind.MANY, ResolvableType.forClassWithGenerics(List.class, inside), false, adapter)
                : new Returned(Kind.SINGLE, inside, false, adapter);
    }

    boolean asynchronous() {
        return kind != Kind.VALUE && kind != Kind.OPTIONAL;
    }

    /** Tells whether the method gives no value by design, so that its entry only says that it has run. */
    boolean isNothing() {
        return type.toClass() == void.class || type.toClass() == Void.class;
    }

    /** Tells whether the method could have returned the value. It could not if another method or version has used its key. */
    boolean fits(@Nullable Object value) {
        // A proxy turns any number into the primitive that its method returns, and JSON may read a long back as an
        // Integer.
        return kind == Kind.MANY
                || isNothing()
                || (type.toClass().isPrimitive() && value instanceof Number && type.toClass() != boolean.class)
                || ClassUtils.isAssignableValue(type.toClass(), value)
                || (kind == Kind.OPTIONAL && value instanceof Optional);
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
}
