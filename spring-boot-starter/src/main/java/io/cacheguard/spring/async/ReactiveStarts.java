package io.cacheguard.spring.async;

import io.cacheguard.domain.store.SharedStore;
import io.cacheguard.domain.time.Ticker;
import io.cacheguard.domain.transaction.Snapshot;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/**
 * Knows when the open reactive transactions began. Spring does not say which of them a subscriber is in, so each counts as being as
 * old as the oldest.
 */
public final class ReactiveStarts implements TransactionExecutionListener {
    private final Ticker ticker = Ticker.system();
    private final SequencedMap<TransactionExecution, Long> open = new LinkedHashMap<>();

    /** Returns the snapshot of a transaction that is open now. */
    synchronized Snapshot snapshot() {
        forgetEndless();
        return new Snapshot(
                Optional.ofNullable(open.firstEntry())
                        .map(oldest -> age(oldest.getValue()).plusNanos(1)),
                true);
    }

    @Override
    public synchronized void beforeBegin(TransactionExecution transaction) {
        forgetEndless();
        open.put(transaction, ticker.nanos());
    }

    @Override
    public synchronized void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
        if (failure != null) {
            open.remove(transaction);
        }
    }

    @Override
    public synchronized void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
        open.remove(transaction);
    }

    @Override
    public synchronized void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
        open.remove(transaction);
    }

    private void forgetEndless() {
        while (!open.isEmpty() && age(open.firstEntry().getValue()).compareTo(SharedStore.MEMORY) > 0) {
            open.pollFirstEntry();
        }
    }

    private Duration age(long start) {
        return Duration.ofNanos(ticker.nanos() - start);
    }
}
