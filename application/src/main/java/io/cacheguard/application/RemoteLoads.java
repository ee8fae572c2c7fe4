package io.cacheguard.application;

import io.cacheguard.domain.event.CacheEvent;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Ends the flights whose load another node runs. No thread waits for that. */
record RemoteLoads(Node node, Entries<?> entries) {

    /** The signal may be lost, or the holder dead. */
    static final Duration LOOK_AGAIN_AFTER = Duration.ofMillis(500);

    void await(Flight flight) {
        node.events.publish(new CacheEvent.LockContended(flight.key.cache()));
        flight.onRetire(node.time.after(LOOK_AGAIN_AFTER, () -> flight.end(Outcome.Empty.LOOK_AGAIN))::cancel);
        // One read serves the whole flight.
        Stages.whenDone(
                flight.signalled.thenCompose(unused -> node.store.read(List.of(flight.key))),
                (stored, storeFailure) ->
                        flight.end(storeFailure == null ? outcome(stored.get(0)) : Outcome.Empty.LOOK_AGAIN));
    }

    private Outcome outcome(Optional<byte[]> stored) {
        return entries.find(stored).<Outcome>map(Outcome.Found::new).orElse(Outcome.Empty.LOOK_AGAIN);
    }
}
