package io.cacheguard.application;

import io.cacheguard.domain.outbox.Invalidation;
import io.cacheguard.domain.outbox.Outbox;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/** An outbox behind a timeout. It has no use for a breaker, since its calls come at a fixed pace. */
record GuardedOutbox(Outbox outbox, Breaker breaker) implements Outbox {

    @Override
    public List<String> append(Invalidation invalidation) {
        return outbox.append(invalidation);
    }

    @Override
    public CompletionStage<List<String>> add(List<Invalidation> invalidations) {
        return breaker.insist(() -> outbox.add(invalidations));
    }

    @Override
    public CompletionStage<Map<String, Invalidation>> pending(int limit) {
        return breaker.insist(() -> outbox.pending(limit));
    }

    @Override
    public CompletionStage<Void> remove(Collection<String> ids) {
        return breaker.insist(() -> outbox.remove(ids));
    }

    @Override
    public CompletionStage<Void> stamp(Duration duration) {
        return breaker.probe(() -> outbox.stamp(duration));
    }

    @Override
    public CompletionStage<Boolean> awaited(Collection<String> ids) {
        return breaker.insist(() -> outbox.awaited(ids));
    }

    @Override
    public void close() {
        outbox.close();
    }
}
