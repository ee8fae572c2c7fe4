package io.cacheguard.application;

import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.Ticket;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Lets this node's callers wait for another's load of a shared key: for the store's signal, or without the store for a flight. */
final class SharedWaits {

    record Signal(Ticket ticket, boolean released) {}

    /** Hears the next signal about a key. It is opened before the claim, whose reply a signal can overtake. */
    final class Watch implements AutoCloseable {
        final CompletableFuture<Signal> signal = new CompletableFuture<>();
        private final SharedKey key;

        private Watch(SharedKey key) {
            this.key = key;
        }

        @Override
        public void close() {
            watches.computeIfPresent(key, (_, open) -> open.remove(this) && open.isEmpty() ? null : open);
        }
    }

    /**
     * A load without a ticket. Nothing shows that it has seen a write, so it serves only callers that arrived before it was made.
     *
     * @param result empty if the load gave nothing to share
     */
    record LocalFlight(long number, CompletableFuture<Optional<byte[]>> result) {
        @SuppressWarnings("ReferenceEquality") // A future has no other equality.
        boolean gives(CompletableFuture<?> future) {
            return result == future;
        }
    }

    private final Map<SharedKey, Set<Watch>> watches = new ConcurrentHashMap<>();
    private final Map<Object, LocalFlight> flights = new ConcurrentHashMap<>();
    private final AtomicLong made = new AtomicLong();

    Watch watch(SharedKey key) {
        Watch watch = new Watch(key);
        watches.compute(key, (_, open) -> {
            Set<Watch> all = open != null ? open : new HashSet<>();
            all.add(watch);
            return all;
        });
        return watch;
    }

    void signal(SharedKey key, Signal signal) {
        Set<Watch> open = watches.remove(key);
        if (open != null) {
            open.forEach(watch -> watch.signal.complete(signal));
        }
    }

    /** Returns a number below that of every flight made later. */
    long arrival() {
        return made.get();
    }

    /** Returns the key's flight, which is a new one with the given result if it had none. */
    LocalFlight board(SharedKey key, long shape, CompletableFuture<Optional<byte[]>> ownResult) {
        Object id = List.of(key, shape);
        // A flight that has landed may still be listed for a moment.
        LocalFlight flight = flights.compute(
                id,
                (_, running) -> running != null && !running.result().isDone()
                        ? running
                        : new LocalFlight(made.incrementAndGet(), ownResult));
        if (flight.gives(ownResult)) {
            Stages.always(ownResult, () -> flights.remove(id, flight));
        }
        return flight;
    }
}
