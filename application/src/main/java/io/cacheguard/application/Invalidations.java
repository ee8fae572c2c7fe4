package io.cacheguard.application;

import com.google.common.collect.Lists;
import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.store.CacheStore;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Revokes keys in the store. Those that do not arrive are retried, and until then this node does not read them there. */
final class Invalidations {

    static final int MAX_UNDELIVERED = 100_000;
    static final Duration RETRY_AFTER = Duration.ofMillis(250);

    private static final Logger LOG = LoggerFactory.getLogger(CacheGuards.class);
    private static final int KEYS_PER_CALL = 1000;

    private final CacheStore store;
    private final Time time;
    private final Events events;

    /** Each value is new for each failure, so that a retry clears only the failures that came before it. */
    private final Map<CacheKey, Object> undelivered = new ConcurrentHashMap<>();

    private final AtomicBoolean retrying = new AtomicBoolean();
    private volatile boolean closed;

    Invalidations(CacheStore store, Time time, Events events) {
        this.store = store;
        this.time = time;
        this.events = events;
    }

    /** Blocks until the keys are revoked or noted for a retry. An interrupt does not cut that short. */
    void deliver(List<CacheKey> keys) {
        long start = time.now();
        int delivered = 0;
        try {
            for (List<CacheKey> part : Lists.partition(keys, KEYS_PER_CALL)) {
                store.revoke(part).toCompletableFuture().join();
                delivered += part.size();
            }
        } catch (CompletionException e) {
            remember(keys.subList(delivered, keys.size()), e);
        }
        boolean all = delivered == keys.size();
        keys.stream()
                .collect(Collectors.groupingBy(CacheKey::cache, Collectors.counting()))
                .forEach((cache, count) ->
                        events.publish(new CacheEvent.Invalidated(cache, count.intValue(), all, time.since(start))));
    }

    boolean undelivered(CacheKey key) {
        return !undelivered.isEmpty() && undelivered.containsKey(key);
    }

    void close() {
        closed = true;
        if (!undelivered.isEmpty()) {
            LOG.warn(
                    "Closing with {} invalidations undelivered; their old entries stay until they expire",
                    undelivered.size());
        }
    }

    private void remember(List<CacheKey> keys, Throwable failure) {
        if (closed || undelivered.size() + keys.size() > MAX_UNDELIVERED) {
            throw new BackendException(
                    "The store is out of reach, and no more invalidations can be kept for it", failure);
        }
        keys.forEach(key -> undelivered.put(key, new Object()));
        retryAfter(RETRY_AFTER);
    }

    private void retryAfter(Duration delay) {
        if (!closed && !undelivered.isEmpty() && retrying.compareAndSet(false, true)) {
            time.after(delay, this::retry);
        }
    }

    private void retry() {
        Map<CacheKey, Object> sent = undelivered.entrySet().stream()
                .limit(KEYS_PER_CALL)
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        Stages.whenDone(store.revoke(List.copyOf(sent.keySet())), (unused, failure) -> {
            if (failure == null) {
                sent.forEach(undelivered::remove);
            }
            retrying.set(false);
            retryAfter(failure == null ? Duration.ZERO : RETRY_AFTER);
        });
    }
}
