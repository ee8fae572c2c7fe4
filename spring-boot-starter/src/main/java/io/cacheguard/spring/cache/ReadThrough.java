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
        return Waiting.afterEither(Waiting.attempt(() -> waiting.answer(slot, load)), (answer, failure) -> {
            CompletableFuture<Result> own = load.endOfCall();
            if (failure != null) {
                return failed(Waiting.cause(failure));
            }
            return answer.source() == Source.ORIGIN ? requireNonNull(own) : found(slot, answer);
        });
    }

    private CompletableFuture<Result> found(Slot slot, Answer<Cached> hit) {
        Optional<Cached> entry = hit.value();
        return slot.view().fits(entry, declared)
                ? completedFuture(new Result(entry.isPresent() ? entry.get().value() : null, false))
                : invoke();
    }

    /** The origin's own exception comes out unchanged. While the application shuts down, calls go on uncached. */
    private CompletableFuture<Result> failed(Throwable failure) {
        if (failure instanceof WaitAbortedException aborted && aborted.reason() == WaitAbortedException.Reason.CLOSED) {
            return invoke();
        }
        return failedFuture(
                new CompletionException(failure instanceof LoadFailedException ? failure.getCause() : failure));
    }

    /** It runs for its call, and may run again afterwards in the background, for a refresh or the audit. */
    private final class Load implements AsyncLoader<Object, Cached> {

        private final Slot slot;
        private final int next;
        private volatile @Nullable CompletableFuture<Result> result;
        private volatile boolean keep;
        private volatile boolean callEnded;

        Load(Slot slot, int next) {
            this.slot = slot;
            this.next = next;
        }

        @Nullable
        CompletableFuture<Result> endOfCall() {
            callEnded = true;
            return result;
        }

        @Override
        public CompletionStage<Optional<Cached>> loadAsync(Object id) {
            CacheView view = slot.view();
            if (callEnded && !slot.prefix().equals(view.settings.prefix())) {
                throw new IllegalStateException("A background thread has another key prefix than its caller");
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
                keep = found.invoked()
                        && view.takes(found.value())
                        && slot.wanted().test(found.value());
                return view.wrap(slot.key(), found.value(), format);
            });
        }

        @Override
        public boolean keeps(Object id, Optional<Cached> value) {
            return keep;
        }
    }
}
