package io.cacheguard.spring.cache;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.AsyncLoader;
import io.cacheguard.domain.LoadFailedException;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.WaitAbortedException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * One call's read: the first of its slots that has an entry, or else the origin, whose result fills them all. Each slot's load
 * is the read of the next, so every one of them has its ticket before the origin is asked.
 */
final class ReadThrough {

    /** @param invoked whether this call asked the origin */
    record Result(@Nullable Object value, boolean invoked) {}

    private final List<Slot> slots;
    private final ResolvableType declared;
    private final Waiting waiting;
    private final Waiting.Step<?> origin;
    private final Thread caller = Thread.currentThread();

    ReadThrough(List<Slot> slots, ResolvableType declared, Waiting waiting, Waiting.Step<?> origin) {
        this.slots = slots;
        this.declared = declared;
        this.waiting = waiting;
        this.origin = origin;
    }

    CompletableFuture<Result> run() {
        return slots.size() > 1 ? peekFrom(0) : readFrom(0);
    }

    CompletableFuture<Result> invoke() {
        return Waiting.attempt(origin).thenApply(value -> new Result(value, true));
    }

    /** A hit in a later cache then costs no ticket and no lock in the earlier ones. */
    private CompletableFuture<Result> peekFrom(int index) {
        if (index == slots.size()) {
            return readFrom(0);
        }
        Slot slot = slots.get(index);
        return Waiting.attempt(() -> waiting.peek(slot))
                .exceptionally(metAgainByTheRead -> null)
                .thenCompose(hit -> hit != null && hit.isPresent() ? found(slot, hit.get()) : peekFrom(index + 1));
    }

    private CompletableFuture<Result> readFrom(int index) {
        if (index == slots.size()) {
            return invoke();
        }
        Slot slot = slots.get(index);
        Load load = new Load(slot, index + 1);
        CompletableFuture<? extends Answer<Cached>> read = Waiting.attempt(() -> waiting.answer(slot, load));
        if (read.isDone() && !read.isCompletedExceptionally()) {
            // A hit needs no further stages.
            return answered(load, read.join());
        }
        return Waiting.afterEither(
                read,
                (answer, failure) ->
                        failure == null ? answered(load, answer) : failed(Waiting.cause(failure), load.result != null));
    }

    private CompletableFuture<Result> answered(Load load, Answer<Cached> answer) {
        return answer.source() == Source.ORIGIN ? requireNonNull(load.result) : found(load.slot, answer);
    }

    private CompletableFuture<Result> found(Slot slot, Answer<Cached> hit) {
        Optional<Cached> entry = hit.value();
        return slot.view().fits(entry, declared)
                ? completedFuture(new Result(entry.isPresent() ? entry.get().value() : null, false))
                : invoke();
    }

    /**
     * The origin's own exception comes out unchanged. A call goes on uncached while the application shuts down, and if it
     * blocks and has waited for a refresh that lacked the tenant.
     */
    private CompletableFuture<Result> failed(Throwable failure, boolean loaded) {
        Throwable cause = failure instanceof LoadFailedException ? failure.getCause() : failure;
        boolean closed = failure instanceof WaitAbortedException aborted
                && aborted.reason() == WaitAbortedException.Reason.CLOSED;
        return closed || (cause instanceof WrongTenantException && waiting == Waiting.ON_THIS_THREAD && !loaded)
                ? invoke()
                : failedFuture(new CompletionException(cause));
    }

    private static final class WrongTenantException extends IllegalStateException {
        private static final long serialVersionUID = 1;

        WrongTenantException(String cache) {
            super(
                    "A load of cache '%s' would have run under another tenant than its caller's. Carry the tenant to background threads with a TaskDecorator bean."
                            .formatted(cache));
        }
    }

    /** It runs for its call, and may run again afterwards in the background, for a refresh or the audit. */
    private final class Load implements AsyncLoader<Object, Cached> {

        private final Slot slot;
        private final int next;
        private volatile @Nullable CompletableFuture<Result> result;
        private volatile boolean keep;

        Load(Slot slot, int next) {
            this.slot = slot;
            this.next = next;
        }

        @Override
        public CompletionStage<Optional<Cached>> loadAsync(Object id) {
            CacheView view = slot.view();
            if (!caller.equals(Thread.currentThread()) && !slot.isThisThreads()) {
                throw new WrongTenantException(view.name());
            }
            Formats.Format format = view.format(declared);
            CompletableFuture<Result> read = readFrom(next);
            result = read;
            if (!read.isDone() && TransactionSynchronizationManager.isActualTransactionActive()) {
                // The transaction's thread would have to wait here, for work that may be waiting for the transaction.
                return completedFuture(Optional.empty());
            }
            return read.thenApply(found -> {
                // What a later cache had may be evicted from it next, after this one has been.
                keep = found.invoked() && slot.wants(found.value());
                return view.wrap(slot.key(), found.value(), format);
            });
        }

        @Override
        public boolean keeps(Object id, Optional<Cached> value) {
            return keep;
        }
    }
}
