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
        Map<Flight, Outcome> unstored = new LinkedHashMap<>();
        List<Fill> fills = new ArrayList<>();
        for (Lookup<K, V> lookup : lookups) {
            Optional<V> value = Optional.ofNullable(values.get(lookup.key));
            if (lookup.step instanceof Step.LoadForCommit step) {
                encode(lookup, value).ifPresent(payload -> holdBack(lookup.id, step, payload, loadTime));
            } else if (lookup.step instanceof Step.Lead lead) {
                Flight flight = lead.flight();
                Grant grant = flight.grant;
                Optional<Entry> entry = encode(lookup, value).map(payload -> entries.entry(payload, loadTime, grant));
                Optional<Fill> fill = entry.flatMap(made -> grant == null || !inEpoch(flight, grant)
                        ? Optional.empty()
                        : entries.fill(lookup.id, grant, made));
                entry.ifPresent(made -> near.keep(lookup, made, value));
                fill.ifPresent(fills::add);
                (fill.isPresent() ? filling : unstored)
                        .put(flight, entry.<Outcome>map(Outcome.Found::new).orElse(Outcome.Empty.LOAD_ALONE));
            }
        }
        abandon(unstored);
        if (!fills.isEmpty()) {
            // A flight takes joiners and keeps its lock until its fill has arrived, so that nobody loads in between.
            Stages.always(entries.store(fills), () -> filling.forEach(Flight::end));
            filling.forEach((flight, found) -> flight.outcome.complete(found));
        }
    }

    /** Ends flights that have no result. */
    void giveUp(List<Flight> flights, Outcome outcome) {
        Map<Flight, Outcome> outcomes = new LinkedHashMap<>();
        flights.forEach(flight -> outcomes.put(flight, outcome));
        abandon(outcomes);
    }

    private Optional<Entries.Payload> encode(Lookup<K, V> lookup, Optional<V> value) {
        return lookup.withheld ? Optional.empty() : entries.encode(lookup.id, value);
    }

    /** Abandoning their tickets wakes the waiters on other nodes. */
    private void abandon(Map<Flight, Outcome> flights) {
        // A flight that has an outcome is landing, or was overdue and has left its ticket to a successor.
        flights.keySet().removeIf(flight -> flight.outcome.isDone());
        Map<CacheKey, Ticket> tickets = new LinkedHashMap<>();
        for (Flight flight : flights.keySet()) {
            Grant grant = flight.grant;
            if (grant != null && inEpoch(flight, grant)) {
                tickets.put(flight.key, grant.ticket());
            }
        }
        CompletionStage<Void> abandoned = tickets.isEmpty() ? completedFuture(null) : node.store.abandon(tickets);
        flights.forEach(Flight::land);
        Stages.always(abandoned, () -> flights.keySet().forEach(Flight::retire));
    }

    /** A clear leaves tickets in place, so after one the ticket is a newer load's to spend. */
    private boolean inEpoch(Flight flight, Grant grant) {
        return grant.trust().epoch() == node.coherence.state.epoch(flight.key.cache());
    }

    private void holdBack(CacheKey key, Step.LoadForCommit step, Entries.Payload payload, Duration loadTime) {
        // The loader may have flushed a write of this key.
        if (!step.work().wrote(key)) {
            step.work()
                    .add(new LaterFill(
                            key,
                            payload,
                            step.grant(),
                            () -> true,
                            marks -> entries.store(key, step.grant(), payload, loadTime)));
        }
    }
}
