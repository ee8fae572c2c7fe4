package io.cacheguard.application;

import static java.util.Objects.requireNonNull;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.transaction.Transaction;
import io.cacheguard.domain.transaction.Transactions;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Holds back the invalidations of each open transaction until it commits. */
final class OpenTransactions {

    private final Transactions transactions;
    private final Invalidations invalidations;
    private final Map<Transaction, Set<CacheKey>> written = new ConcurrentHashMap<>();

    OpenTransactions(Transactions transactions, Invalidations invalidations) {
        this.transactions = transactions;
        this.invalidations = invalidations;
    }

    /** Returns the keys that the calling thread's transaction has invalidated, or nothing outside a transaction. */
    Optional<Set<CacheKey>> writtenByCurrent() {
        return transactions.current().map(transaction -> written.getOrDefault(transaction, Set.of()));
    }

    void invalidate(List<CacheKey> keys) {
        transactions
                .current()
                .ifPresentOrElse(transaction -> holdBack(transaction, keys), () -> invalidations.deliver(keys));
    }

    private void holdBack(Transaction transaction, List<CacheKey> keys) {
        Set<CacheKey> held = written.get(transaction);
        if (held != null) {
            held.addAll(keys);
            return;
        }
        written.put(transaction, new LinkedHashSet<>(keys));
        transaction.whenEnded(end -> {
            Set<CacheKey> all = requireNonNull(written.remove(transaction));
            if (end != Transaction.End.ROLLED_BACK) {
                invalidations.deliver(List.copyOf(all));
            }
        });
    }
}
