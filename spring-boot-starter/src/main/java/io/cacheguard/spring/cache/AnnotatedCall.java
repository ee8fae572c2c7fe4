package io.cacheguard.spring.cache;

import static java.util.Objects.requireNonNull;

import io.cacheguard.application.SharedCaller;
import io.cacheguard.application.SharedLoad;
import io.cacheguard.spring.async.CallerThread;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache.ValueWrapper;
import org.springframework.cache.interceptor.CacheErrorHandler;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.cache.interceptor.CachePutOperation;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.cache.interceptor.SimpleCacheErrorHandler;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ObjectUtils;

/**
 * One call of an annotated method. Spring looks its keys up, calls {@link #load} in place of the method, and hands over puts and
 * evictions, which its {@link CallWrites} does together.
 */
final class AnnotatedCall extends Call {
    final Returned returned;
    final Supplier<CacheErrorHandler> errors;
    final CallWrites writes = new CallWrites(this);
    private final Method method;
    private final List<GuardingInterceptor.Operation> operations = new ArrayList<>(1);

    /** The views that have missed, in Spring's order. Other callers are waited for on the first. */
    private final List<View> missed = new CopyOnWriteArrayList<>();

    private @Nullable CallerThread thread;
    private final AtomicReference<@Nullable CompletableFuture<Void>> settled = new AtomicReference<>();
    private boolean guarded;
    private boolean puts;
    private boolean beganInTransaction;
    private volatile @Nullable ValueWrapper served;
    private volatile SharedCaller.@Nullable Begun begun;

    AnnotatedCall(GuardedCaches caches, Method method, Returned returned, Supplier<CacheErrorHandler> errors) {
        super(caches);
        this.method = method;
        this.returned = returned;
        this.errors = errors;
    }

    void add(GuardingInterceptor.Operation operation) {
        operations.add(operation);
        for (View view : operation.views) {
            if (view.isGuarded() && !guarded) {
                guarded = true;
                beganInTransaction = caller().inTransaction();
                thread = returned.asynchronous() ? new CallerThread(caches.decorator(), returned.suspends()) : null;
            }
        }
    }

    /** Tells whether any of its caches is guarded. If none is, the call is Spring's alone. */
    boolean isGuarded() {
        return guarded;
    }

    void missed(View view) {
        missed.add(view);
    }

    boolean hasOneView() {
        return operations.size() == 1 && operations.getFirst().views.size() == 1;
    }

    boolean reads() {
        return !missed.isEmpty();
    }

    boolean wasServed() {
        return served != null;
    }

    /** Returns when the method began, if it has a result to put. */
    SharedCaller.@Nullable Begun begun() {
        return begun;
    }

    /** Runs a call that blocks. */
    @Nullable
    Object run(Function<CacheOperationInvoker, @Nullable Object> springs, CacheOperationInvoker invoker) {
        try {
            return springs.apply(() -> guarded ? load(invoker) : invoker.invoke());
        } finally {
            writes.finishHere(null);
        }
    }

    /**
     * Begins an asynchronous call, and returns Spring's result. A method that will run in any case is called at once, as Spring does.
     *
     * @param load stands for the method's result if the call reads
     */
    @Nullable
    Object begin(
            Function<CacheOperationInvoker, @Nullable Object> springs,
            CacheOperationInvoker invoker,
            Supplier<Object> load) {
        try {
            return springs.apply(() -> {
                if (!guarded) {
                    return invoker.invoke();
                }
                Object result = reads() ? null : invoke(invoker);
                operations.forEach(GuardingInterceptor.Operation::pinToThisThread);
                decideOnPuts();
                return reads() ? load.get() : result;
            });
        } catch (RuntimeException | Error failure) {
            writes.finishHere(null);
            throw failure;
        }
    }

    /**
     * {@linkplain #settle Settles} the call, once for all its subscribers, and goes on in its caller's context without waiting on
     * this thread. The next step gets the failure, if there is one.
     */
    void whenSettled(Consumer<@Nullable Throwable> next) {
        CompletableFuture<Void> own = new CompletableFuture<>();
        CompletableFuture<Void> earlier = settled.compareAndExchange(null, own);
        if (earlier == null) {
            if (!thread().isUsable() || !settleOnce(false, own, next)) {
                thread().execute(() -> settleOnce(true, own, next));
            }
        } else {
            var _ = earlier.whenCompleteAsync(
                    (_, failure) -> next.accept(failure),
                    earlier.isDone() && thread().isUsable() ? Runnable::run : thread());
        }
    }

    private boolean settleOnce(boolean mayWait, CompletableFuture<Void> own, Consumer<@Nullable Throwable> next) {
        try {
            if (!settle(mayWait)) {
                return false;
            }
            // A result that is made for another tenant, or for none, does not belong under the caller's key.
            if (writes.isFinished()
                    || (served == null
                            && !operations.stream().allMatch(GuardingInterceptor.Operation::readsAlikeHere))) {
                release();
            }
        } catch (RuntimeException | Error failure) {
            settled.set(null);
            own.completeExceptionally(failure);
            next.accept(failure);
            return true;
        }
        own.complete(null);
        next.accept(null);
        return true;
    }

    void streams() {
        missed.stream().map(View::load).filter(Objects::nonNull).forEach(SharedLoad::streams);
    }

    CallerThread thread() {
        return requireNonNull(thread);
    }

    private void decideOnPuts() {
        puts = reads()
                && operations.size() > 1
                && operations.stream().anyMatch(GuardingInterceptor.Operation::needsTheMethod);
    }

    private @Nullable Object load(CacheOperationInvoker invoker) {
        decideOnPuts();
        settle(true);
        if (served == null) {
            try {
                Object result = invoke(invoker);
                if (ended(null, ObjectUtils.unwrapOptional(result) == null) == null) {
                    return result;
                }
            } catch (RuntimeException failure) {
                if (ended(cause(failure), false) == null) {
                    throw failure;
                }
            }
        }
        Object value = requireNonNull(served).get();
        return returned.kind() == Returned.Kind.OPTIONAL && !(value instanceof Optional)
                ? Optional.ofNullable(value)
                : value;
    }

    /**
     * Finds out whether the method has to run, or the call is {@linkplain #served served} by another's result. Returns false if
     * it would have to wait for that and may not.
     */
    private boolean settle(boolean mayWait) {
        served = null;
        // An application with an error handler of its own runs its methods through an outage, however many.
        boolean lenient = errors.get().getClass() != SimpleCacheErrorHandler.class;
        for (View view : missed) {
            boolean first = view.equals(missed.getFirst()) && !puts;
            if (!view.settle(first, mayWait, lenient)) {
                return false;
            }
            served = first ? view.served() : null;
            if (served != null) {
                break;
            }
        }
        return true;
    }

    @Nullable
    ValueWrapper served() {
        return served;
    }

    /** Calls an asynchronous method on this thread. */
    Object invokeForResult(CacheOperationInvoker invoker) {
        return requireNonNull(invoke(invoker), () -> "An asynchronous method returned null: " + method);
    }

    boolean isStillStored() {
        return missed.stream().allMatch(View::isStillStored);
    }

    private @Nullable Object invoke(CacheOperationInvoker invoker) {
        beginsNow();
        Supplier<@Nullable Object> method = this.equals(current()) ? invoker::invoke : () -> within(invoker::invoke);
        SharedLoad load = reads() ? missed.getFirst().load() : null;
        return load == null ? method.get() : load.run(method);
    }

    void beginsNow() {
        for (GuardingInterceptor.Operation operation : operations) {
            if (operation.getOperation() instanceof CachePutOperation
                    || (operation.getOperation() instanceof CacheableOperation && !reads())) {
                begun = caller().begin();
                return;
            }
        }
    }

    /** Notes the end of the method's work, and returns the cached value that stands in for it, if one does. */
    @Nullable
    ValueWrapper ended(@Nullable Throwable failure, boolean absent) {
        served = reads() ? missed.getFirst().ended(failure, absent, !puts) : null;
        return served;
    }

    /** Writes the outbox rows of this call's writes, if the method has returned inside a transaction of its own. */
    void returnedInside(Method returning, @Nullable Object result) {
        if (guarded
                && returning.equals(method)
                && !returned.asynchronous()
                && !beganInTransaction
                && TransactionSynchronizationManager.isActualTransactionActive()) {
            caller().expect(operations.stream()
                    .flatMap(operation -> operation
                            .foresee(
                                    operation.getOperation() instanceof CachePutOperation
                                            ? ObjectUtils.unwrapOptional(result)
                                            : result)
                            .stream())
                    .toList());
        }
    }

    /** Releases whatever the call still holds. It never blocks. */
    void release() {
        missed.forEach(View::release);
        loading.clear();
    }

    static Throwable cause(Throwable failure) {
        return switch (failure) {
            case CacheOperationInvoker.ThrowableWrapper wrapper -> wrapper.getOriginal();
            case CompletionException wrapper when wrapper.getCause() != null -> cause(wrapper.getCause());
            default -> failure;
        };
    }
}
