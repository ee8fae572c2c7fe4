package io.cacheguard.spring;

import io.cacheguard.domain.transaction.Transaction;
import io.cacheguard.domain.transaction.Transactions;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The transactions of any of Spring's thread-bound transaction managers. */
final class SpringTransactions implements Transactions {

    @Override
    public Optional<Transaction> current() {
        if (!TransactionSynchronizationManager.isActualTransactionActive()) {
            return Optional.empty();
        }
        if (!TransactionSynchronizationManager.isSynchronizationActive()) {
            // Spring is running the last callbacks of a transaction, whose resources are still bound.
            return Optional.of(action -> action.accept(Transaction.End.UNKNOWN));
        }
        // Spring suspends and resumes synchronizations with their transaction, so they identify it.
        for (TransactionSynchronization registered : TransactionSynchronizationManager.getSynchronizations()) {
            if (registered instanceof Synchronized known) {
                return Optional.of(known);
            }
        }
        Synchronized transaction = new Synchronized();
        TransactionSynchronizationManager.registerSynchronization(transaction);
        return Optional.of(transaction);
    }

    private static final class Synchronized implements Transaction, TransactionSynchronization {

        private final Queue<Consumer<End>> actions = new ArrayDeque<>();
        private @Nullable End end;

        @Override
        public void whenEnded(Consumer<End> action) {
            if (end != null) {
                action.accept(end);
            } else {
                actions.add(action);
            }
        }

        /** First, so that whatever the application announces after a commit finds the caches up to date. */
        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }

        @Override
        public void afterCommit() {
            ended(End.COMMITTED);
        }

        @Override
        public void afterCompletion(int status) {
            ended(
                    switch (status) {
                        case STATUS_COMMITTED -> End.COMMITTED;
                        case STATUS_ROLLED_BACK -> End.ROLLED_BACK;
                        default -> End.UNKNOWN;
                    });
        }

        private void ended(End how) {
            end = how;
            for (Consumer<End> action = actions.poll(); action != null; action = actions.poll()) {
                action.accept(how);
            }
        }
    }
}
