package io.cacheguard.adapters.jpa;

import io.cacheguard.domain.BackendException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Merges the waiting calls of one kind into batches, whose callers share a result. At most one batch is with the
 * {@link Upkeep} at a time, so however many calls there are, other work waits for one batch.
 *
 * @param <I> what a call brings, any number of
 * @param <R> the result of a batch
 */
final class MergedCalls<I, R extends @Nullable Object> {

    /** A batch takes no further call once it has this many items. */
    private static final int BATCH_ITEMS = 1_000;

    private static final int MAX_BATCHES = 100;

    private final Upkeep upkeep;
    private final BiFunction<OutboxTables, List<I>, R> work;
    private final Deque<Batch> waiting = new ArrayDeque<>();
    private boolean running;

    MergedCalls(Upkeep upkeep, BiFunction<OutboxTables, List<I>, R> work) {
        this.upkeep = upkeep;
        this.work = work;
    }

    CompletableFuture<R> submit(Collection<I> items) {
        CompletableFuture<R> result;
        boolean idle;
        synchronized (this) {
            if (waiting.isEmpty() || waiting.getLast().weight >= BATCH_ITEMS) {
                if (waiting.size() == MAX_BATCHES) {
                    return CompletableFuture.failedFuture(new BackendException("The outbox's queue is full"));
                }
                waiting.add(new Batch());
            }
            result = waiting.getLast().add(items);
            idle = !running;
            running = true;
        }
        if (idle) {
            runNext();
        }
        return result;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The batch's own result carries the outcome.
    private void runNext() {
        Batch batch = next();
        if (batch == null) {
            return;
        }
        upkeep.submit(tables -> work.apply(tables, batch.items)).whenComplete((value, failure) -> {
            if (failure == null) {
                batch.result.complete(value);
            } else {
                batch.result.completeExceptionally(failure);
            }
            runNext();
        });
    }

    private synchronized @Nullable Batch next() {
        running = !waiting.isEmpty();
        return waiting.poll();
    }

    private final class Batch {

        final List<I> items = new ArrayList<>();
        final CompletableFuture<R> result = new CompletableFuture<>();
        int weight;

        /** Returns a copy of the result, so that a caller who gives up ends nobody else's wait. */
        CompletableFuture<R> add(Collection<I> more) {
            items.addAll(more);
            weight += Math.max(1, more.size());
            return result.copy();
        }
    }
}
