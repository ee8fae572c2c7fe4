package io.cacheguard.spring.cache;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.core.ResolvableType;

/** The puts and evictions of one call. */
final class CallWrites {

    private record Target(Operation operation, CacheWrite write) {}

    private final ResolvableType type;
    private final List<Target> puts = new ArrayList<>();
    private final List<Target> lateEvictions = new ArrayList<>();

    /** They are done again after the method, since a reader may meanwhile have cached what the method went on to replace. */
    private final List<Supplier<CompletionStage<?>>> earlyEvictions = new ArrayList<>();

    private final Executor background;
    private boolean inTransaction;
    private @Nullable Object resultInTransaction;

    private CallWrites(ResolvableType type, Executor background) {
        this.type = type;
        this.background = background;
    }

    /** Does the early evictions. Returns null if the call writes nothing. */
    static @Nullable CallWrites begin(List<Operation> operations, ResolvableType type) {
        CallWrites writes = null;
        for (Operation operation : operations) {
            if (!(operation.annotation() instanceof CacheableOperation)) {
                for (CacheView view : requireNonNull(operation.views())) {
                    writes = writes != null ? writes : new CallWrites(type, view.node.executor());
                    writes.add(new Target(operation, new CacheWrite(view)));
                }
            }
        }
        return writes;
    }

    Executor background() {
        return background;
    }

    /** Tells whether a put makes the method run in spite of a hit. */
    boolean needMethod() {
        return puts.stream().map(Target::operation).anyMatch(Operation::mayApply);
    }

    /** Makes the writes a part of the method's own transaction, and so of its outbox. */
    void returnedInTransaction(@Nullable Object result) {
        CacheWrite.finish(all(result));
        inTransaction = true;
        resultInTransaction = result;
    }

    /** An aspect around the transaction may have replaced the result, and then what was put must go. */
    @SuppressWarnings("ReferenceEquality") // An entity is equal to a changed one.
    CompletableFuture<?> returned(@Nullable Object result) {
        return inTransaction && result == resultInTransaction ? completedFuture(null) : all(result);
    }

    CompletableFuture<?> threw() {
        return CacheWrite.together(earlyEvictions.stream().map(Supplier::get).toList());
    }

    private void add(Target target) {
        if (!(target.operation().annotation() instanceof CacheEvictOperation evict)) {
            puts.add(target);
        } else if (!evict.isBeforeInvocation()) {
            lateEvictions.add(target);
        } else if (target.operation().applies(null)) {
            Function<CacheWrite, CompletionStage<?>> eviction = eviction(target.operation(), null);
            target.write().atOnce(eviction);
            earlyEvictions.add(() -> eviction.apply(target.write()));
        }
    }

    /** The late evictions are begun last, so that they win over a put of the same key. */
    private CompletableFuture<?> all(@Nullable Object result) {
        List<CompletionStage<?>> writes = new ArrayList<>(List.of(threw()));
        for (Target put : puts) {
            if (put.operation().applies(result) && put.operation().wants(result)) {
                writes.add(put.write()
                        .put(
                                put.operation().key(result),
                                result,
                                put.write().view.format(type)));
            }
        }
        for (Target late : lateEvictions) {
            if (late.operation().applies(result)) {
                writes.add(eviction(late.operation(), result).apply(late.write()));
            }
        }
        return CacheWrite.together(writes);
    }

    private static Function<CacheWrite, CompletionStage<?>> eviction(Operation operation, @Nullable Object result) {
        if (((CacheEvictOperation) operation.annotation()).isCacheWide()) {
            return CacheWrite::clear;
        }
        Object key = operation.key(result);
        return write -> write.evict(key);
    }
}
