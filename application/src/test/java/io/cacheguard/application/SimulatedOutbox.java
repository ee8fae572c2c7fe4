package io.cacheguard.application;

import io.cacheguard.application.SimulatedWorld.Sabotage;
import io.cacheguard.domain.outbox.Invalidation;
import io.cacheguard.domain.outbox.Outbox;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One node's way to the outbox, which is slow at times but never cut. */
record SimulatedOutbox(SimulatedWorld world, SimulatedProcess process, Consumer<List<String>> appended)
        implements Outbox {

    @Override
    public List<String> append(Invalidation invalidation) {
        List<String> rows = world.outbox.append(invalidation);
        appended.accept(rows);
        return rows;
    }

    @Override
    public CompletionStage<List<String>> add(List<Invalidation> invalidations) {
        return call(() -> world.outbox.add(invalidations));
    }

    @Override
    public CompletionStage<Map<String, Invalidation>> pending(int limit) {
        return call(() -> world.outbox.pending(limit));
    }

    @Override
    public CompletionStage<Void> remove(Collection<String> ids) {
        return call(() -> world.outbox.remove(ids));
    }

    @Override
    public CompletionStage<Void> stamp(Duration duration) {
        return call(() -> world.outbox.stamp(world.sabotage == Sabotage.NO_STAMP_CHECK ? Duration.ZERO : duration));
    }

    @Override
    public CompletionStage<Boolean> awaited(Collection<String> ids) {
        return call(() -> world.outbox.awaited(ids));
    }

    @Override
    public void close() {}

    private <T> CompletionStage<T> call(Supplier<CompletionStage<T>> operation) {
        CompletableFuture<T> reply = new CompletableFuture<>();
        world.clock.schedule(world.latency(), () -> {
            T result = operation.get().toCompletableFuture().join();
            process.schedule(world.latency(), () -> reply.complete(result));
        });
        return reply;
    }
}
