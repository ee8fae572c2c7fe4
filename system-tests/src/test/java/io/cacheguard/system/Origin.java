package io.cacheguard.system;

import static java.util.stream.Collectors.toMap;

import io.cacheguard.domain.BatchLoader;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** A table that has a row for every key, counts its loads, and can stall one after it has read its row. */
final class Origin implements BatchLoader<String, String>, AutoCloseable {

    private final Map<String, Integer> writes = new ConcurrentHashMap<>();
    private final Map<String, Integer> loads = new ConcurrentHashMap<>();
    private final Map<String, Stall> nextStalls = new ConcurrentHashMap<>();
    private final List<Stall> allStalls = new CopyOnWriteArrayList<>();

    /** Returns the key's present row, which no other key and no earlier write has. */
    String row(String key) {
        return key + " after " + writes.getOrDefault(key, 0) + " writes";
    }

    /** Changes the key's row, and returns the new one. */
    String write(String key) {
        writes.merge(key, 1, Integer::sum);
        return row(key);
    }

    /** Counts the loads of the key that have begun. */
    int loads(String key) {
        return loads.getOrDefault(key, 0);
    }

    Stall stallNextLoadOf(String key) {
        Stall stall = new Stall();
        allStalls.add(stall);
        nextStalls.put(key, stall);
        return stall;
    }

    @Override
    public Map<String, String> loadAll(Set<String> keys) throws Exception {
        Map<String, String> rows = keys.stream().collect(toMap(key -> key, this::row));
        keys.forEach(key -> loads.merge(key, 1, Integer::sum));
        for (String key : keys) {
            Stall stall = nextStalls.remove(key);
            if (stall != null) {
                stall.hold();
            }
        }
        return rows;
    }

    @Override
    public void close() {
        allStalls.forEach(Stall::resume);
    }

    /** Holds one load, until the test decides how it ends or its thread is interrupted. */
    static final class Stall {

        private final CompletableFuture<Void> reached = new CompletableFuture<>();
        private final CompletableFuture<Optional<Exception>> verdict = new CompletableFuture<>();

        void awaitReached() {
            Patience.resultOf(reached);
        }

        void resume() {
            verdict.complete(Optional.empty());
        }

        void fail(Exception cause) {
            verdict.complete(Optional.of(cause));
        }

        private void hold() throws Exception {
            reached.complete(null);
            Optional<Exception> failure = verdict.get();
            if (failure.isPresent()) {
                throw failure.get();
            }
        }
    }
}
