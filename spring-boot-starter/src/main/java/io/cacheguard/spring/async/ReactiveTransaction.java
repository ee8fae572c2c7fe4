package io.cacheguard.spring.async;

import io.cacheguard.application.SharedCaller;
import io.cacheguard.domain.transaction.Transaction;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import org.springframework.core.Ordered;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One of Spring's reactive transactions, followed through the callbacks of a synchronization. */
public final class ReactiveTransaction implements Transaction, TransactionSynchronization, Ordered {
    private final boolean readOnly;
    private final Queue<Function<End, CompletionStage<?>>> actions = new ConcurrentLinkedQueue<>();
    private volatile boolean ended;

    private ReactiveTransaction(boolean readOnly) {
        this.readOnly = readOnly;
    }

    /** Puts the caller in its subscriber's transaction, if there is one. */
    public static Mono<Void> join(SharedCaller caller, ReactiveStarts starts) {
        caller.leave();
        return Mono.deferContextual(context -> context.hasKey(TransactionContext.class)
                        ? Mono.just(new TransactionSynchronizationManager(context.get(TransactionContext.class)))
                        : Mono.empty())
                .filter(spring -> spring.isActualTransactionActive() && spring.isSynchronizationActive())
                .map(ReactiveTransaction::of)
                .filter(transaction -> !transaction.ended)
                .doOnNext(transaction -> caller.join(transaction, starts.snapshot()))
                .then();
    }

    private static synchronized ReactiveTransaction of(TransactionSynchronizationManager spring) {
        for (TransactionSynchronization known : spring.getSynchronizations()) {
            if (known instanceof ReactiveTransaction transaction) {
                return transaction;
            }
        }
        ReactiveTransaction met = new ReactiveTransaction(spring.isCurrentTransactionReadOnly());
        spring.registerSynchronization(met);
        return met;
    }

    @Override
    public boolean readOnly() {
        return readOnly;
    }

    @Override
    public boolean ended() {
        return ended;
    }

    @Override
    public void whenEnded(Function<End, CompletionStage<?>> action) {
        actions.add(action);
    }

    /** First, so that whatever the application announces after a commit finds the caches up to date. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public Mono<Void> afterCommit() {
        return end(End.COMMITTED);
    }

    @Override
    public Mono<Void> afterCompletion(int status) {
        return end(status == STATUS_COMMITTED ? End.COMMITTED : End.UNKNOWN);
    }

    /** The application goes on on a thread of its own, and not on the one that talks to Redis. */
    private Mono<Void> end(End how) {
        ended = true;
        return Flux.<Function<End, CompletionStage<?>>>generate(
                        next -> Optional.ofNullable(actions.poll()).ifPresentOrElse(next::next, next::complete))
                .flatMap(action -> Mono.fromFuture(
                        action.apply(how)
                                .thenRunAsync(() -> {}, CallerThread.NOBODYS)
                                .toCompletableFuture(),
                        /* suppressCancel= */ true))
                .then();
    }
}
