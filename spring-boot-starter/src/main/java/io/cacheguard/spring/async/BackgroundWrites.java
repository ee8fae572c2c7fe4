package io.cacheguard.spring.async;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.cacheguard.application.SharedChange;
import io.cacheguard.domain.store.SharedKey;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Does the writes of event loops, which must not wait for Redis. Those of one key keep their order, and a later call on this node
 * that uses the key waits for them instead.
 */
public final class BackgroundWrites {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundWrites.class);
    private static final int MAX_WAITING = 10_000;
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(3);

    private final AtomicInteger waiting = new AtomicInteger();

    /** The last write of each key, and the last clear of each prefix, that is not over. */
    private final Map<String, CompletableFuture<?>> keys = new ConcurrentHashMap<>();

    private final Map<String, CompletableFuture<?>> prefixes = new ConcurrentHashMap<>();

    /** Runs the write on this thread, unless that is an event loop which Spring's own writer would not have held up either. */
    @SuppressWarnings("FutureReturnValueIgnored") // It logs its own failure.
    public void run(boolean springWouldWait, List<SharedChange> changes, Runnable write) {
        if (!springWouldWait && CallerThread.isEventLoop() && waiting.get() < MAX_WAITING) {
            submit(changes, write);
            return;
        }
        if (waiting.get() > 0) {
            await(changes.stream().flatMap(this::earlierThan));
        }
        write.run();
    }

    /** Runs the write on another thread. The result never fails. */
    public synchronized CompletableFuture<?> submit(List<SharedChange> changes, Runnable write) {
        waiting.incrementAndGet();
        CompletableFuture<?> done = all(changes.stream().flatMap(this::earlierThan))
                .thenRunAsync(write, CallerThread.NOBODYS)
                .handle((_, failure) -> {
                    if (failure != null) {
                        LOG.warn("A write to a cache has failed", failure);
                    }
                    return waiting.decrementAndGet();
                });
        for (SharedChange change : changes) {
            SharedKey key = change.target().key();
            Map<String, CompletableFuture<?>> last = change instanceof SharedChange.Clear ? prefixes : keys;
            String name = change instanceof SharedChange.Clear ? key.literalPrefix() : key.text();
            last.put(name, done);
            var _ = done.thenRun(() -> last.remove(name, done));
        }
        return done;
    }

    /** Waits for the writes of the key that were handed over before now. */
    public void await(SharedKey key) {
        if (waiting.get() > 0) {
            await(writesOf(key.text()));
        }
    }

    private Stream<CompletableFuture<?>> earlierThan(SharedChange change) {
        SharedKey key = change.target().key();
        if (!(change instanceof SharedChange.Clear)) {
            return writesOf(key.text());
        }
        String prefix = key.literalPrefix();
        return Stream.concat(where(keys, name -> name.startsWith(prefix)), where(prefixes, prefix::startsWith));
    }

    private Stream<CompletableFuture<?>> writesOf(String key) {
        return Stream.concat(Stream.ofNullable(keys.get(key)), where(prefixes, key::startsWith));
    }

    private static Stream<CompletableFuture<?>> where(Map<String, CompletableFuture<?>> last, Predicate<String> test) {
        return last.entrySet().stream()
                .filter(write -> test.test(write.getKey()))
                .map(Map.Entry::getValue);
    }

    private static void await(Stream<CompletableFuture<?>> writes) {
        all(writes)
                .completeOnTimeout(null, LONGEST_WAIT.toMillis(), MILLISECONDS)
                .join();
    }

    private static CompletableFuture<Void> all(Stream<CompletableFuture<?>> writes) {
        return CompletableFuture.allOf(writes.toArray(CompletableFuture<?>[]::new));
    }
}
