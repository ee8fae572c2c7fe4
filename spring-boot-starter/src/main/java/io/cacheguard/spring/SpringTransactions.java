package io.cacheguard.spring;

import static org.springframework.transaction.support.TransactionSynchronizationManager.isActualTransactionActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isSynchronizationActive;

import io.cacheguard.domain.time.Ticker;
import io.cacheguard.domain.transaction.Snapshot;
import io.cacheguard.domain.transaction.Transaction;
import io.cacheguard.domain.transaction.Transactions;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The transactions of any of Spring's thread-bound transaction managers.
 *
 * <p>A loader sees the origin through the thread's transactions, and through the resources that are bound to it, which
 * can precede and outlive them. A snapshot is as old as the oldest of these.
 */
@SuppressWarnings("ThreadLocalUsage") // Each application in a JVM follows transactions for itself.
final class SpringTransactions implements Transactions {

    private static final Optional<Transaction> OVER = Optional.of(SpringTransaction.over());

    private final Ticker ticker;
    private final Views views = new Views();
    private final ThreadLocal<@Nullable SpringTransaction> innermost = new ThreadLocal<>();
    private final ThreadLocal<@Nullable Start> request = new ThreadLocal<>();

    SpringTransactions(Ticker ticker) {
        this.ticker = ticker;
    }

    @Override
    public Optional<Transaction> current() {
        if (!isActualTransactionActive()) {
            return Optional.empty();
        }
        // Without synchronization, Spring is in a transaction's last callbacks, with its resources still bound.
        return isSynchronizationActive() ? Optional.of(running()) : OVER;
    }

    @Override
    public Snapshot snapshot() {
        Optional<Transaction> current = current();
        if (current.filter(Transaction::ended).isPresent()) {
            return Snapshot.UNKNOWN;
        }
        SpringTransaction transaction = innermost();
        List<BoundResource> resources = BoundResource.all();
        Start now = now();
        Start oldest = transaction == null ? now : transaction.viewStart(now);
        // Only a transaction that writes will either commit or discard what was changed in memory.
        boolean writing = current.filter(open -> !open.readOnly()).isPresent();
        for (BoundResource resource : resources) {
            oldest = oldest.earlier(
                    !writing && resource.hasChanges() ? Start.UNKNOWN : views.startOf(resource, scopeStart(), now));
        }
        return new Snapshot(
                oldest.ageAt(now), transaction != null || resources.stream().anyMatch(BoundResource::holdsConnection));
    }

    /** Call it just before a transaction or a request begins. Whatever is bound later is younger than the result. */
    Start beforeScope() {
        Start now = now();
        BoundResource.all().forEach(resource -> views.pin(resource, scopeStart(), now));
        return now;
    }

    /** Call it once a transaction has begun. */
    void began(Start start) {
        if (isActualTransactionActive() && isSynchronizationActive()) {
            SpringTransaction transaction = running();
            transaction.began(start);
            if (transaction.readsUncommitted()) {
                BoundResource.all().forEach(views::distrust);
            }
        }
    }

    void requestBegins() {
        request.set(beforeScope());
    }

    void requestEnded() {
        request.remove();
    }

    /** Returns a time before which none of the thread's resources was bound, other than those that are pinned. */
    private Start scopeStart() {
        SpringTransaction transaction = innermost();
        if (transaction != null) {
            return transaction.start();
        }
        Start start = request.get();
        return start != null ? start : Start.UNKNOWN;
    }

    /** Spring tells a synchronization when its transaction is suspended, so any that runs then is one not yet met. */
    private SpringTransaction running() {
        SpringTransaction known = innermost();
        if (known != null && !known.suspended()) {
            return known;
        }
        SpringTransaction met = SpringTransaction.ofThisThread(known, this::innermost);
        TransactionSynchronizationManager.registerSynchronization(met);
        innermost.set(met);
        return met;
    }

    /** Also forgets those that have completed, which under JTA they may have done on another thread. */
    private @Nullable SpringTransaction innermost() {
        SpringTransaction transaction = innermost.get();
        while (transaction != null && transaction.completed()) {
            transaction = transaction.outer();
            innermost.set(transaction);
        }
        return transaction;
    }

    private Start now() {
        return Start.at(ticker.nanos());
    }
}
