package io.cacheguard.spring;

import static org.springframework.transaction.TransactionDefinition.ISOLATION_READ_UNCOMMITTED;

import io.cacheguard.domain.transaction.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** One of Spring's transactions, followed through the callbacks of a synchronization. */
final class SpringTransaction implements Transaction, TransactionSynchronization {

    private final @Nullable SpringTransaction outer;
    private final Runnable onCompletion;
    private final boolean declaredReadOnly;
    private final boolean readsUncommitted;
    private final List<Function<End, CompletionStage<?>>> actions = new ArrayList<>();

    private Start start = Start.UNKNOWN;
    private @Nullable List<Object> resourcesWhenSuspended;
    private boolean partlyRolledBack;
    private boolean committing;
    private volatile boolean ended;
    private volatile boolean completed;

    private SpringTransaction(
            @Nullable SpringTransaction outer,
            Runnable onCompletion,
            boolean declaredReadOnly,
            boolean readsUncommitted) {
        this.outer = outer;
        this.onCompletion = onCompletion;
        this.declaredReadOnly = declaredReadOnly;
        this.readsUncommitted = readsUncommitted;
    }

    /** @param outer the transaction that this one has suspended */
    static SpringTransaction ofThisThread(@Nullable SpringTransaction outer, Runnable onCompletion) {
        return new SpringTransaction(
                outer,
                onCompletion,
                TransactionSynchronizationManager.isCurrentTransactionReadOnly(),
                Objects.equals(
                        TransactionSynchronizationManager.getCurrentTransactionIsolationLevel(),
                        ISOLATION_READ_UNCOMMITTED));
    }

    /** Returns a stand-in for any transaction that has ended. */
    static Transaction over() {
        SpringTransaction over = new SpringTransaction(null, () -> {}, false, false);
        over.ended = true;
        return over;
    }

    @Override
    public boolean readOnly() {
        return declaredReadOnly && !readsUncommitted && !seesOuterWrites();
    }

    @Override
    public boolean ended() {
        return ended;
    }

    @Override
    public void whenEnded(Function<End, CompletionStage<?>> action) {
        if (ended) {
            throw new IllegalStateException("The transaction has already ended");
        }
        actions.add(action);
    }

    void began(Start start) {
        this.start = start;
    }

    /** Tells from when on it has seen only what was committed. */
    Start start() {
        return readsUncommitted ? Start.UNKNOWN : start;
    }

    /** Returns the earliest start among this transaction and those around it that a loader can still read through. */
    Start viewStart(Start now) {
        Start around = outer == null ? now : outer.viewStart(now);
        if (!suspended()) {
            return around.earlier(start());
        }
        if (!reachable()) {
            return around;
        }
        // Its writes are uncommitted, and stay so when the inner transaction commits.
        return declaredReadOnly ? around.earlier(start()) : Start.UNKNOWN;
    }

    boolean readsUncommitted() {
        return readsUncommitted;
    }

    boolean suspended() {
        return resourcesWhenSuspended != null;
    }

    boolean completed() {
        return completed;
    }

    @Nullable
    SpringTransaction outer() {
        return outer;
    }

    /** First, so that whatever the application announces after a commit finds the caches up to date. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public void suspend() {
        resourcesWhenSuspended = TransactionSynchronizationManager.getResourceMap().values().stream()
                .filter(bound ->
                        bound instanceof ResourceHolderSupport holder && holder.isSynchronizedWithTransaction())
                .toList();
    }

    @Override
    public void resume() {
        resourcesWhenSuspended = null;
    }

    @Override
    public void savepointRollback(Object savepoint) {
        partlyRolledBack = true;
    }

    @Override
    public void beforeCommit(boolean readOnly) {
        committing = true;
    }

    @Override
    public void afterCommit() {
        end(committed());
    }

    @Override
    public void afterCompletion(int status) {
        completed = true;
        onCompletion.run();
        end(
                switch (status) {
                    case STATUS_COMMITTED -> committed();
                    // Spring also reports a rollback when the reply to a commit was lost.
                    case STATUS_ROLLED_BACK -> committing ? End.UNKNOWN : End.ROLLED_BACK;
                    default -> End.UNKNOWN;
                });
    }

    private End committed() {
        return partlyRolledBack ? End.PARTLY_COMMITTED : End.COMMITTED;
    }

    private void end(End how) {
        if (ended) {
            return;
        }
        ended = true;
        CompletableFuture.allOf(actions.stream()
                        .map(action -> action.apply(how).toCompletableFuture())
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }

    private boolean seesOuterWrites() {
        for (SpringTransaction around = outer; around != null; around = around.outer) {
            if ((!around.declaredReadOnly || around.readsUncommitted) && around.reachable()) {
                return true;
            }
        }
        return false;
    }

    /** A manager unbinds only its own resources, so a transaction that another manager suspends goes on being used. */
    private boolean reachable() {
        return resourcesWhenSuspended != null
                && resourcesWhenSuspended.stream()
                        .anyMatch(TransactionSynchronizationManager.getResourceMap()::containsValue);
    }
}
