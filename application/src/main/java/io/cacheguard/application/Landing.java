package io.cacheguard.application;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.store.Fill;
import io.cacheguard.domain.store.Ticket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** Ends the flights that a caller led: hands the result to the waiters and, off the caller's path, to the store. */
record Landing<V>(Node node, Entries<V> entries) {

    /** Shares and stores what one call of the loader gave. */
    void succeed(Map<Flight, Optional<V>> results, Duration loadTime) {
        Map<Flight, Entry> filling = new LinkedHashMap<>();
        List<Fill> fills = new ArrayList<>();
        List<Flight> refused = new ArrayList<>();
        results.forEach((flight, value) -> {
            Grant grant = flight.grant;
            long storeMillis = grant == null ? 0 : grant.storeMillisAt(node.time.now());
            Optional<Entry> entry = entries.encode(value, loadTime, storeMillis);
            if (entry.isEmpty()) {
                refused.add(flight);
            } else if (grant == null) {
                flight.end(new Outcome.Found(entry.get()));
            } else {
                filling.put(flight, entry.get());
                fills.add(entries.fill(flight.key, grant, entry.get(), storeMillis));
            }
        });
        giveUp(refused, Outcome.Empty.LOAD_ALONE);
        if (!fills.isEmpty()) {
            fill(filling, fills);
        }
    }

    /** A flight takes joiners and keeps its lock until its fill has arrived, so that nobody loads again in between. */
    private void fill(Map<Flight, Entry> flights, List<Fill> fills) {
        Stages.whenDone(node.store.fill(fills), (accepted, storeFailure) -> {
            flights.forEach((flight, entry) -> flight.end(new Outcome.Found(entry)));
            for (int i = 0; storeFailure == null && i < fills.size(); i++) {
                String cache = fills.get(i).key().cache();
                node.events.publish(accepted.get(i) ? new CacheEvent.Filled(cache) : new CacheEvent.FillRefused(cache));
            }
        });
        flights.forEach((flight, entry) -> flight.outcome.complete(new Outcome.Found(entry)));
    }

    /** Ends flights that have nothing to store. Abandoning their tickets wakes the waiters on other nodes. */
    void giveUp(Collection<Flight> flights, Outcome outcome) {
        Map<CacheKey, Ticket> tickets = new LinkedHashMap<>();
        for (Flight flight : flights) {
            Grant grant = flight.grant;
            // The ticket of an overdue flight is its successor's by now.
            if (grant != null && !flight.outcome.isDone()) {
                tickets.put(flight.key, grant.ticket());
            }
        }
        CompletionStage<Void> abandoned = tickets.isEmpty() ? completedFuture(null) : node.store.abandon(tickets);
        flights.forEach(flight -> flight.land(outcome));
        Stages.always(abandoned, () -> flights.forEach(Flight::retire));
    }
}
