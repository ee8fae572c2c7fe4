package io.cacheguard.application;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A fair semaphore whose waiters hold no thread, which Resilience4j's bulkhead does not offer. */
final class Places {

    private static final int MAX_WAITERS = 10_000;

    private record Waiter(CompletableFuture<Boolean> granted) {}

    private final Set<Waiter> waiters = new LinkedHashSet<>();
    private final AtomicInteger releases = new AtomicInteger();
    private int count;

    /** Negative while more places are taken than there now are. */
    private int free;

    Places(int count) {
        this.count = count;
        this.free = count;
    }

    synchronized int count() {
        return count;
    }

    void resize(int newCount) {
        int handOn;
        synchronized (this) {
            free += newCount - count;
            count = newCount;
            handOn = Math.max(0, Math.min(free, waiters.size()));
            free -= handOn;
        }
        for (int i = 0; i < handOn; i++) {
            release();
        }
    }

    /** Completes with true when a place is the caller's. To stop waiting, complete it with false. */
    CompletableFuture<Boolean> request() {
        Waiter waiter = new Waiter(new CompletableFuture<>());
        synchronized (this) {
            if (free > 0) {
                free--;
                return completedFuture(true);
            }
            if (waiters.size() >= MAX_WAITERS) {
                return completedFuture(false);
            }
            waiters.add(waiter);
        }
        Stages.always(waiter.granted(), () -> forget(waiter));
        return waiter.granted();
    }

    /** A waiter that is given a place may release it at once, so releases queue up instead of nesting. */
    void release() {
        if (releases.getAndIncrement() > 0) {
            return;
        }
        do {
            CompletableFuture<Boolean> next;
            do {
                next = nextOrFree();
            } while (next != null && !next.complete(true));
        } while (releases.decrementAndGet() > 0);
    }

    private synchronized @Nullable CompletableFuture<Boolean> nextOrFree() {
        if (waiters.isEmpty() || free < 0) {
            free++;
            return null;
        }
        Waiter first = waiters.iterator().next();
        waiters.remove(first);
        return first.granted();
    }

    private synchronized void forget(Waiter waiter) {
        waiters.remove(waiter);
    }
}
