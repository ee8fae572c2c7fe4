package io.cacheguard.application;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.store.Fill;
import io.cacheguard.domain.store.Ticket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** Hands a load's result to its waiters and, off the caller's path, to the store. */
record Landing<K, V>(Node node, Entries<V> entries, NearCache<K, V> near) {

    /** Shares and stores what one call of the loader gave, as far as each lookup's step allows. */
    void succeed(List<Lookup<K, V>> lookups, Map<K, V> values, Duration loadTime) {
        Map<Flight, Outcome> filling = new LinkedHashMap<>();
        List<Fill> fills = new ArrayList<>();
        List<Flight> refused = new ArrayList<>();
        for (Lookup<K, V> lookup : lookups) {
            Optional<V> value = Optional.ofNullable(values.get(lookup.key));
            if (lookup.step instanceof Step.LoadForCommit step) {
                entries.encode(value).ifPresent(payload -> holdBack(lookup.id, step, payload, loadTime));
            } else if (lookup.step instanceof Step.Lead lead) {
                Flight flight = lead.flight();
                Grant grant = flight.grant;
                Entry entry = entries.encode(value)
                        .map(payload -> entries.entry(payload, loadTime, grant))
                        .orElse(null);
                if (entry == null) {
                    refused.add(flight);
                } else if (grant == null) {
                    flight.end(new Outcome.Found(entry));
                } else {
                    near.keep(lookup, entry, value);
                    filling.put(flight, new Outcome.Found(entry));
                    fills.add(entries.fill(lookup.id, grant, entry));
                }
            }
        }
        giveUp(refused, Outcome.Empty.LOAD_ALONE);
        if (!fills.isEmpty()) {
            // A flight takes joiners and keeps its lock until its fill has arrived, so that nobody loads in between.
            Stages.always(entries.store(fills), () -> filling.forEach(Flight::end));
            filling.forEach((flight, found) -> flight.outcome.complete(found));
        }
    }

    /** Ends flights that have nothing to store. Abandoning their tickets wakes the waiters on other nodes. */
    void giveUp(List<Flight> flights, Outcome outcome) {
        // A flight that has an outcome is landing, or was overdue and has left its ticket to a successor.
        List<Flight> open = Lookup.where(flights, flight -> !flight.outcome.isDone());
        Map<CacheKey, Ticket> tickets = new LinkedHashMap<>();
        for (Flight flight : open) {
            Grant grant = flight.grant;
            if (grant != null) {
                tickets.put(flight.key, grant.ticket());
            }
        }
        CompletionStage<Void> abandoned = tickets.isEmpty() ? completedFuture(null) : node.store.abandon(tickets);
        open.forEach(flight -> flight.land(outcome));
        Stages.always(abandoned, () -> open.forEach(Flight::retire));
    }

    private void holdBack(CacheKey key, Step.LoadForCommit step, Entries.Payload payload, Duration loadTime) {
        // The loader may have flushed a write of this key.
        if (!step.work().wrote(key)) {
            Entry entry = entries.entry(payload, loadTime, step.grant());
            step.work()
                    .add(new LaterFill(
                            key,
                            payload.size(),
                            marks -> entries.store(List.of(entries.fill(key, step.grant(), entry)))));
        }
    }
}
