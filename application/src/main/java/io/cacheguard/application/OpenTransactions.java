package io.cacheguard.application;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.outbox.Invalidation;
import io.cacheguard.domain.outbox.Outbox;
import io.cacheguard.domain.transaction.Transaction;
import io.cacheguard.domain.transaction.Transactions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Holds back what each open transaction does to the caches until it commits. */
final class OpenTransactions {

    private final Transactions transactions;
    private final Optional<Outbox> outbox;
    private final Invalidations invalidations;
    private final Time time;
    private final Map<Transaction, UnitOfWork> open = new ConcurrentHashMap<>();

    OpenTransactions(Transactions transactions, Optional<Outbox> outbox, Invalidations invalidations, Time time) {
        this.transactions = transactions;
        this.outbox = outbox;
        this.invalidations = invalidations;
        this.time = time;
    }

    /** Returns the work of the calling thread's transaction, unless there is none or it has ended. */
    @Nullable
    UnitOfWork current() {
        Transaction transaction = running();
        if (transaction == null) {
            return null;
        }
        UnitOfWork work = open.get(transaction);
        return work != null ? work : begin(transaction);
    }

    /** Returns the calling thread's transaction, unless it has ended. */
    @Nullable
    Transaction running() {
        Transaction transaction = transactions.current().orElse(null);
        return transaction == null || transaction.ended() ? null : transaction;
    }

    /** Writes outbox rows in the calling thread's transaction, if there is an outbox, and returns their ids. */
    List<String> append(Invalidation invalidation) {
        return outbox.isPresent() ? outbox.get().append(invalidation) : List.of();
    }

    /** A transaction that has ended may still show its thread what it has rolled back. */
    DataAge dataAge() {
        long now = time.now();
        return transactions.current().filter(Transaction::ended).isPresent()
                ? DataAge.UNKNOWN
                : DataAge.of(transactions.snapshot(), now);
    }

    /** Gives the end of the write, which inside a transaction is at once. */
    CompletionStage<?> write(Invalidation invalidation, Optional<LaterFill> fill) {
        UnitOfWork current = current();
        UnitOfWork work = current != null ? current : new UnitOfWork(false);
        work.add(invalidation, current != null && !current.readOnly ? append(invalidation) : List.of());
        fill.ifPresent(work::add);
        return current != null ? completedFuture(null) : work.end(Transaction.End.COMMITTED, invalidations);
    }

    private UnitOfWork begin(Transaction transaction) {
        UnitOfWork work = new UnitOfWork(transaction.readOnly());
        transaction.whenEnded(end -> {
            open.remove(transaction);
            return work.end(end, invalidations);
        });
        open.put(transaction, work);
        return work;
    }
}
