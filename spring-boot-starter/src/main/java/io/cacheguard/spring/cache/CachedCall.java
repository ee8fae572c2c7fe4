package io.cacheguard.spring.cache;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.KeyScope;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.core.ResolvableType;
import org.springframework.util.ObjectUtils;

/** One call of an annotated method, in Spring's order: early evictions, the read or the method, puts, late evictions. */
final class CachedCall {

    private final List<Slot> slots = new ArrayList<>(1);
    private final @Nullable CallWrites writes;
    private final ResolvableType type;
    private final ProxyMethodInvocation invocation;
    private final KeyScope scopes;
    private final @Nullable String scope;

    /** Does all that needs the caller's thread. */
    CachedCall(List<Operation> operations, ResolvableType type, ProxyMethodInvocation invocation) {
        this.type = type;
        this.invocation = invocation;
        this.scopes = requireNonNull(operations.get(0).views()).get(0).node.keyScope();
        this.scope = scopes.current();
        this.writes = CallWrites.begin(operations, type);
        for (Operation operation : operations) {
            if (operation.annotation() instanceof CacheableOperation && operation.applies(null)) {
                addSlots(operation);
            }
        }
    }

    boolean reads() {
        return !slots.isEmpty();
    }

    @Nullable
    Object block() throws Throwable {
        if (writes != null && !reads()) {
            WritesInTransaction.offer(invocation, writes);
        }
        return Waiting.result(
                run(slots, Waiting.ON_THIS_THREAD, () -> completedFuture(ObjectUtils.unwrapOptional(proceed()))));
    }

    /** A subscriber in another scope than the caller's could only read the wrong entries, and so reads none. */
    CompletableFuture<@Nullable Object> begin(Waiting.Step<?> method) {
        return run(Objects.equals(scope, scopes.current()) ? slots : List.of(), Waiting.WITHOUT_A_THREAD, method);
    }

    /** Calls the method. It may be done again, and on any thread. */
    @Nullable
    Object proceed() throws Throwable {
        return ExposeInvocationInterceptor.INSTANCE.invoke(invocation.invocableClone());
    }

    private CompletableFuture<@Nullable Object> run(List<Slot> read, Waiting waiting, Waiting.Step<?> method) {
        ReadThrough through = new ReadThrough(read, type, waiting, method);
        CallWrites following = writes;
        if (following == null) {
            return through.run().thenApply(ReadThrough.Result::value);
        }
        CompletableFuture<@Nullable Object> call = through.run()
                .thenCompose(result ->
                        result.invoked() || !following.needMethod() ? completedFuture(result) : through.invoke())
                .thenApply(ReadThrough.Result::value);
        return Waiting.afterEither(
                call,
                (value, failure) -> waiting.write(
                                failure == null ? following.returned(value) : following.threw(), following.background())
                        .thenCompose(written -> call));
    }

    private void addSlots(Operation operation) {
        Object key = operation.key(null);
        for (CacheView view : requireNonNull(operation.views())) {
            Slot slot = Slot.of(view, key, operation::wants);
            if (slot != null) {
                slots.add(slot);
            }
        }
    }
}
