package io.cacheguard.testkit;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.outbox.Invalidation;
import io.cacheguard.domain.outbox.Outbox;
import io.cacheguard.domain.time.Ticker;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/**
 * An outbox in memory, which any number of nodes may share. Each invalidation is one row, ids count from 1, rows come
 * back in the order of their commits, and every stage is complete when it is returned.
 */
public final class FakeOutbox implements Outbox {

    private final Ticker ticker;
    private final Map<String, Invalidation> uncommitted = new HashMap<>();
    private final Map<String, Invalidation> committed = new LinkedHashMap<>();
    private long lastId;
    private long stampedUntil;

    /** @param ticker stands for the database's clock */
    public FakeOutbox(Ticker ticker) {
        this.ticker = ticker;
        this.stampedUntil = ticker.nanos();
    }

    /** Writes a row that nobody sees until the test passes its id to {@link #commit}. */
    @Override
    public synchronized List<String> append(Invalidation invalidation) {
        String id = Long.toString(++lastId);
        uncommitted.put(id, invalidation);
        return List.of(id);
    }

    /** Commits these appended rows. */
    public synchronized void commit(Collection<String> ids) {
        ids.forEach(id -> committed.put(id, takeUncommitted(id)));
    }

    /** Discards these appended rows. */
    public synchronized void rollback(Collection<String> ids) {
        ids.forEach(this::takeUncommitted);
    }

    @Override
    public synchronized CompletionStage<List<String>> add(List<Invalidation> invalidations) {
        List<String> ids =
                invalidations.stream().flatMap(each -> append(each).stream()).toList();
        commit(ids);
        return completedFuture(ids);
    }

    @Override
    public synchronized CompletionStage<Map<String, Invalidation>> pending(int limit) {
        Map<String, Invalidation> rows = new LinkedHashMap<>();
        committed.entrySet().stream().limit(limit).forEach(row -> rows.put(row.getKey(), row.getValue()));
        return completedFuture(rows);
    }

    @Override
    public synchronized CompletionStage<Void> remove(Collection<String> ids) {
        ids.forEach(committed::remove);
        return completedFuture(null);
    }

    @Override
    public synchronized CompletionStage<Void> stamp(Duration duration) {
        long until = ticker.nanos() + duration.toNanos();
        if (until - stampedUntil > 0) {
            stampedUntil = until;
        }
        return completedFuture(null);
    }

    @Override
    public synchronized CompletionStage<Boolean> awaited(Collection<String> ids) {
        return completedFuture(stampedUntil - ticker.nanos() > 0 && ids.stream().anyMatch(committed::containsKey));
    }

    /** Does nothing: the rows outlive a node. */
    @Override
    public void close() {}

    private Invalidation takeUncommitted(String id) {
        Invalidation row = uncommitted.remove(id);
        if (row == null) {
            throw new IllegalArgumentException("Row " + id + " is in no open transaction");
        }
        return row;
    }
}
