package io.cacheguard.application;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.outbox.Invalidation;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's writes that have not reached the store. They are retried from memory, which is bounded. */
final class Undelivered {

    private static final Logger LOG = LoggerFactory.getLogger(CacheGuards.class);

    private final Delivery delivery;
    private final SingleRun retries = new SingleRun(this::retryOnce);
    private Writes waiting = new Writes();
    private volatile boolean none = true;

    Undelivered(Delivery delivery) {
        this.delivery = delivery;
    }

    boolean none() {
        return none;
    }

    synchronized void add(List<Invalidation> invalidations) {
        invalidations.forEach(waiting::add);
        none = false;
    }

    void retry() {
        if (!none) {
            retries.join();
        }
    }

    void close() {
        if (!none) {
            LOG.warn(
                    "Closing with invalidations undelivered. Unless they are in an outbox, their old entries stay until they expire.");
        }
    }

    private CompletionStage<?> retryOnce() {
        List<Invalidation> taken = take();
        if (taken.isEmpty()) {
            return completedFuture(null);
        }
        return delivery.announce(taken)
                .thenCompose(receipt -> delivery.acknowledged(receipt, false))
                .whenComplete((_, failure) -> {
                    synchronized (this) {
                        if (failure != null) {
                            add(taken);
                        }
                        none = waiting.isEmpty();
                    }
                });
    }

    private synchronized List<Invalidation> take() {
        List<Invalidation> taken = waiting.list();
        waiting = new Writes();
        return taken;
    }
}
