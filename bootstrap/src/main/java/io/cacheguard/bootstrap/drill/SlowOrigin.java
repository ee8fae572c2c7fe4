package io.cacheguard.bootstrap.drill;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.cacheguard.domain.BatchLoader;
import io.cacheguard.domain.KeySource;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** A simulated database behind a small pool, which counts what is asked of it. A row's value is its version. */
final class SlowOrigin implements BatchLoader<Long, Long>, KeySource<Long> {
    static final int ROWS = 1000;
    static final int CONNECTIONS = 8;
    static final Duration QUERY_TIME = Duration.ofMillis(50);

    /** How long a query waits for a connection before it is refused. */
    static final Duration MAX_WAIT = Duration.ofSeconds(1);

    private final AtomicLongArray versions = new AtomicLongArray(ROWS);
    private final Semaphore pool = new Semaphore(CONNECTIONS, true);
    private final AtomicInteger loads = new AtomicInteger();
    private final AtomicInteger present = new AtomicInteger();
    private final AtomicInteger peak = new AtomicInteger();
    private volatile Runnable beforeReply = () -> {};

    /** No connection came free in time. */
    static final class BusyException extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    @Override
    public Map<Long, Long> loadAll(Set<Long> ids) {
        return query(() -> ids.stream()
                .filter(id -> id < ROWS)
                .collect(Collectors.toMap(id -> id, id -> versions.get(id.intValue()))));
    }

    @Override
    public void forEachKey(Consumer<? super Long> consumer) {
        query(() -> LongStream.range(0, ROWS)).forEach(consumer::accept);
    }

    /** Changes the row, and returns its new version. */
    long update(int id) {
        return versions.incrementAndGet(id);
    }

    /** Has every query run the step between reading its rows and replying. */
    void beforeReply(Runnable step) {
        beforeReply = step;
    }

    /** Counts the queries that arrived, refused ones too. */
    int loads() {
        return loads.get();
    }

    /** Returns the most queries that ran or waited for a connection at once. */
    int peakConcurrency() {
        return peak.get();
    }

    private <T> T query(Supplier<T> read) {
        loads.incrementAndGet();
        peak.accumulateAndGet(present.incrementAndGet(), Math::max);
        try {
            if (!pool.tryAcquire(MAX_WAIT.toMillis(), MILLISECONDS)) {
                throw new BusyException();
            }
            try {
                T rows = read.get();
                Thread.sleep(QUERY_TIME.toMillis());
                beforeReply.run();
                return rows;
            } finally {
                pool.release();
            }
        } catch (InterruptedException interruption) {
            throw Patience.interrupted(interruption);
        } finally {
            present.decrementAndGet();
        }
    }
}
