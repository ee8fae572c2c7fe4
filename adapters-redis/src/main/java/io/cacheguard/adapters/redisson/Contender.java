package io.cacheguard.adapters.redisson;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.lock.HeldLock;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.redisson.api.RLock;

/** One try for one name and, if it wins, the lock. */
final class Contender implements HeldLock {

    private final RLock lock;
    private final long owner;
    private final Consumer<Contender> whenGone;
    private final AtomicBoolean leaving = new AtomicBoolean();
    private final CompletableFuture<Void> released = new CompletableFuture<>();
    private final CompletableFuture<Void> lost = new CompletableFuture<>();
    private volatile boolean won;

    /**
     * Prepares a try.
     *
     * @param owner stands in for the thread id; being unique, it makes the lock neither reentrant nor bound to a thread
     * @param whenGone told once the contender has nothing in Redis that is still renewed
     */
    Contender(RLock lock, long owner, Consumer<Contender> whenGone) {
        this.lock = lock;
        this.owner = owner;
        this.whenGone = whenGone;
    }

    /** Tells whether the lock was won. Unless it was, the contender cleans up by itself. */
    CompletableFuture<Boolean> contend() {
        // Only a try without a lease time is renewed by the watchdog.
        return ask(() -> lock.tryLockAsync(owner)).handle((granted, failure) -> {
            if (failure != null) {
                // It may be only the reply that was lost.
                release();
                throw new BackendException("Redisson could not try a lock", cause(failure));
            }
            won = granted;
            if (!granted) {
                whenGone.accept(this);
            }
            return granted;
        });
    }

    /** Gives the lock up unless Redis confirms it in time. The watchdog tells nobody when a renewal fails. */
    void verify(Duration patience) {
        if (won) {
            var _ = ask(() -> lock.isHeldByThreadAsync(owner))
                    .completeOnTimeout(false, patience.toMillis(), MILLISECONDS)
                    .whenComplete((held, failure) -> {
                        if (failure != null || !held) {
                            var unusedRelease = giveUp();
                        }
                    });
        }
    }

    /** Reports a lock that was won as lost, and frees it in case it is not. */
    CompletableFuture<Void> giveUp() {
        if (!won) {
            return completedFuture(null);
        }
        if (!leaving.get()) {
            lost.complete(null);
        }
        return release().toCompletableFuture();
    }

    @Override
    public CompletionStage<Void> release() {
        if (leaving.compareAndSet(false, true)) {
            // An unlock stops the watchdog even if it fails.
            var _ = ask(() -> lock.unlockAsync(owner)).whenComplete((unlocked, failure) -> {
                whenGone.accept(this);
                if (failure == null || cause(failure) instanceof IllegalMonitorStateException) {
                    released.complete(null);
                } else {
                    released.completeExceptionally(new BackendException("Redisson could not unlock", cause(failure)));
                }
            });
        }
        return released;
    }

    @Override
    public CompletionStage<Void> lost() {
        return lost;
    }

    /** Turns whatever the call throws into a failed stage. */
    private static <T> CompletableFuture<T> ask(Supplier<CompletionStage<T>> call) {
        return completedFuture(call).thenCompose(Supplier::get);
    }

    private static Throwable cause(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }
}
