package io.cacheguard.bootstrap.drill;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.cacheguard.domain.OverloadedException;
import io.cacheguard.domain.time.Ticker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntUnaryOperator;
import java.util.stream.LongStream;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** One side of a drill: a crowd of callers on one cache, and the count of what they got. */
final class Trial implements AutoCloseable {
    private static final int CALLERS = 200;

    /** Time to hand out the reads before the first is due. */
    private static final Duration LEAD = Duration.ofMillis(30);

    private final ScratchCache cache;
    private final SlowOrigin origin;
    private final Ticker ticker = Ticker.system();
    private final ScheduledThreadPoolExecutor callers =
            new ScheduledThreadPoolExecutor(CALLERS, new CustomizableThreadFactory("drill-caller-"));

    /** By id, the version of the last write that has returned. */
    private final Map<Long, Long> written = new ConcurrentHashMap<>();

    private final Queue<Long> latencies = new ConcurrentLinkedQueue<>();
    private final AtomicInteger refused = new AtomicInteger();
    private final AtomicInteger old = new AtomicInteger();

    Trial(ScratchCache cache, SlowOrigin origin) {
        this.cache = cache;
        this.origin = origin;
        callers.prestartAllCoreThreads();
    }

    /** Caches the first so many rows by one query. */
    void preload(int rows) {
        cache.read(0, LongStream.range(0, rows).boxed().toList());
    }

    /** Spreads the reads evenly over the time, and returns when all have ended. The function gives the id of each. */
    void read(int reads, Duration over, IntUnaryOperator idOfRead) {
        Patience.await(startReads(reads, over, idOfRead));
    }

    /** Reads the first so many rows, and writes each after its load has read it and before that load has replied. */
    void overtakeLoads(int rows) {
        AtomicInteger waiting = new AtomicInteger();
        CompletableFuture<Void> allRead = new CompletableFuture<>();
        CompletableFuture<Void> allWritten = new CompletableFuture<>();
        origin.beforeReply(() -> {
            if (waiting.incrementAndGet() == rows) {
                allRead.complete(null);
            }
            Patience.await(allWritten);
        });
        CompletableFuture<Void> slowReads = startReads(rows, Duration.ZERO, read -> read);
        Patience.await(CompletableFuture.anyOf(allRead, slowReads));
        for (int id = 0; id < rows; id++) {
            long version = origin.update(id);
            cache.invalidate(id);
            written.put((long) id, version);
        }
        allWritten.complete(null);
        Patience.await(slowReads);
    }

    Figures figures() {
        return new Figures(
                latencies.size(),
                origin.loads(),
                origin.peakConcurrency(),
                Figures.Latency.of(latencies),
                refused.get(),
                old.get());
    }

    @Override
    public void close() {
        callers.shutdownNow();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // runAsync has the outcome.
    private CompletableFuture<Void> startReads(int reads, Duration over, IntUnaryOperator idOfRead) {
        long start = ticker.nanos() + LEAD.toNanos();
        CompletableFuture<?>[] ends = new CompletableFuture<?>[reads];
        for (int read = 0; read < reads; read++) {
            long due = start + over.toNanos() * read / reads;
            long id = idOfRead.applyAsInt(read);
            // Evenly, but not in turn, which would send every read of a key to the same node.
            int node = Integer.bitCount(read) % ScratchCache.NODES;
            ends[read] = CompletableFuture.runAsync(
                    () -> read(node, id, due), task -> callers.schedule(task, due - ticker.nanos(), NANOSECONDS));
        }
        return CompletableFuture.allOf(ends);
    }

    /** Latency counts from when the read was due, so that it includes the wait for a free caller. */
    private void read(int node, long id, long due) {
        long newest = written.getOrDefault(id, 0L);
        try {
            if (cache.read(node, List.of(id)).getOrDefault(id, newest) < newest) {
                old.incrementAndGet();
            }
        } catch (SlowOrigin.BusyException | OverloadedException refusal) {
            refused.incrementAndGet();
        }
        latencies.add(ticker.nanos() - due);
    }
}
