package io.cacheguard.spring.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.application.SharedChange;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.spring.async.CallerThread;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * What Spring has asked one call to write. It is done together, so that no reader makes one of the values again from another that is
 * still old, and so that an asynchronous call can wait for it without a thread. Caches that are not guarded come last, since they
 * may be filled from those that are.
 */
final class CallWrites {
    private final AnnotatedCall call;
    private final List<BooleanSupplier> fills = new ArrayList<>(0);
    private final List<SharedChange> early = new ArrayList<>(0);
    private final List<SharedChange> changes = new ArrayList<>(0);
    private final List<SharedChange> afterCommit = new ArrayList<>(0);
    private final List<Consumer<Boolean>> unguarded = new ArrayList<>(0);
    private List<SharedChange> repeated = List.of();
    private boolean springWouldWait;
    private boolean finished;
    private volatile CompletableFuture<?> late = completedFuture(null);

    CallWrites(AnnotatedCall call) {
        this.call = call;
    }

    /** @param fill tells whether its result is still current */
    synchronized void fill(GuardedWriter writer, BooleanSupplier fill) {
        fills.add(fill);
        added(writer);
    }

    synchronized void change(GuardedWriter writer, SharedChange change, boolean transactionAware) {
        (transactionAware && TransactionSynchronizationManager.isSynchronizationActive() ? afterCommit : changes)
                .add(change);
        added(writer);
    }

    /** Notes an eviction that was done before the method. Until the method ends, readers can cache what it is about to replace. */
    synchronized void repeatAtTheEnd(SharedChange change) {
        early.add(change);
    }

    /** Keeps an early eviction from removing what the same call has loaded since. */
    synchronized void loads(SharedKey key) {
        early.removeIf(change -> change.target().key().equals(key));
    }

    /** @param write is told whether the call's result is still current */
    synchronized void unguarded(Consumer<Boolean> write) {
        unguarded.add(write);
        added(null);
    }

    /** Lets a publisher be subscribed to again. */
    synchronized void reopen() {
        finished = false;
        early.addAll(repeated);
        repeated = List.of();
    }

    synchronized boolean isFinished() {
        return finished;
    }

    /** Ends a call whose result is there, and returns that. */
    @Nullable
    Object finishHere(@Nullable Object result) {
        if (call.isGuarded() && !finishIfEmpty()) {
            call.caches.background.run(mustWait(), pending(), this::finish);
        }
        return result;
    }

    /** Ends an asynchronous call: on this thread, where Spring would go on too, unless that is an event loop. */
    CompletableFuture<?> finishAsync() {
        // The synchronization for a commit has to be registered on the transaction's thread.
        deferToCommit(take(afterCommit));
        return finishIfEmpty()
                ? late
                : CompletableFuture.runAsync(
                        () -> call.caches.background.run(true, pending(), this::finish),
                        CallerThread.isEventLoop() ? call.thread() : Runnable::run);
    }

    /** Returns a future like the given one, which ends after the call has. */
    <T> CompletableFuture<T> finishAfter(CompletableFuture<T> result) {
        return result.exceptionally(_ -> null).thenCompose(_ -> finishAsync()).thenCompose(_ -> result);
    }

    /** Does the writes so far, other than the repeats of early evictions. */
    void flush() {
        boolean current = true;
        for (BooleanSupplier fill : take(fills)) {
            current &= fill.getAsBoolean();
        }
        List<SharedChange> now = take(changes);
        if (!now.isEmpty()) {
            call.caller().write(now);
        }
        deferToCommit(take(afterCommit));
        for (Consumer<Boolean> write : take(unguarded)) {
            write.accept(current);
        }
    }

    private boolean finishIfEmpty() {
        synchronized (this) {
            if (fills.size() + early.size() + changes.size() + afterCommit.size() + unguarded.size() > 0) {
                return false;
            }
            finished = true;
        }
        call.release();
        return true;
    }

    private synchronized List<SharedChange> pending() {
        return Stream.concat(early.stream(), changes.stream()).toList();
    }

    private synchronized boolean mustWait() {
        return springWouldWait || !unguarded.isEmpty() || !afterCommit.isEmpty();
    }

    private void finish() {
        try {
            synchronized (this) {
                finished = true;
                repeated = take(early);
                changes.addAll(0, repeated.stream().map(SharedChange::again).toList());
            }
            flush();
        } finally {
            call.release();
        }
    }

    /** Spring may write after the call has ended, as when a method returns a future without saying so. */
    private void added(@Nullable GuardedWriter writer) {
        springWouldWait |= writer != null && !writer.setup.asynchronous();
        if (finished) {
            changes.addAll(take(afterCommit));
            late = call.caches.background.submit(pending(), this::flush);
        }
    }

    /** As Spring's transaction-aware decorator would, and in the same order. */
    private void deferToCommit(List<SharedChange> later) {
        if (!later.isEmpty()) {
            call.caller().expect(later);
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    call.caller().write(later);
                }
            });
        }
    }

    private synchronized <T> List<T> take(List<T> pending) {
        List<T> taken = List.copyOf(pending);
        pending.clear();
        return taken;
    }
}
