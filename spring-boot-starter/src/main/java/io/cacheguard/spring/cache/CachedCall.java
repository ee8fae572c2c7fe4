package io.cacheguard.spring.cache;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.KeyScope;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.core.ResolvableType;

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

    /** Tells whether the conditions have left anything to do. */
    boolean idle() {
        return writes == null && !reads();
    }

    /** @param content gives what is cached of the method's result */
    @Nullable
    Object block(UnaryOperator<@Nullable Object> content) throws Throwable {
        Waiting.Step<?> method =
                () -> Enclosing.thisThread().and(slots).around(() -> completedFuture(content.apply(proceed())));
        if (writes == null) {
            return Waiting.result(new ReadThrough(slots, type, Waiting.ON_THIS_THREAD, method).run())
                    .value();
        }
        WritesInTransaction.offer(invocation, result -> writes.returnedInTransaction(content.apply(result)));
        return Waiting.result(run(slots, Waiting.ON_THIS_THREAD, method));
    }

    /** A subscriber in another scope than the caller's could only read the wrong entries, and so reads none. */
    CompletableFuture<@Nullable Object> begin(Enclosing enclosing, Waiting.Step<?> method) {
        List<Slot> read = new ArrayList<>(Objects.equals(scope, scopes.current()) ? slots : List.of());
        read.removeIf(slot -> enclosing.loads(slot) || !slot.isThisThreads() || !slot.loadsInBackground());
        return run(read, Waiting.WITHOUT_A_THREAD, () -> enclosing.and(read).around(method));
    }

    /** An asynchronous method that will run in any case is called at once, on its caller's thread, as Spring does. */
    @Nullable
    Object proceedUnlessItReads() throws Throwable {
        try {
            return reads() ? null : proceedAsync();
        } catch (Throwable failure) {
            CacheWrite.finish(requireNonNull(writes).threw());
            throw failure;
        }
    }

    Object proceedAsync() throws Throwable {
        return requireNonNull(proceed(), () -> "An asynchronous method returned null: " + invocation.getMethod());
    }

    /** Calls the method. It may be done again, and on any thread. */
    private @Nullable Object proceed() throws Throwable {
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
            Slot slot = Slot.of(view, key, operation);
            if (slot != null) {
                slots.add(slot);
            }
        }
    }
}
