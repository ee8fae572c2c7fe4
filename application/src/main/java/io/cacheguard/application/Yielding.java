package io.cacheguard.application;

import io.cacheguard.domain.time.Ticker;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;

/**
 * Lets a caller that waits for the store give its core to others a few times before it parks. When many wait, the reply is
 * there by its next turn, and neither it nor the I/O thread pays for a wake-up, which costs more than the rest of a read. On an
 * idle core the yields return at once.
 *
 * <p>A thread that yields to a long computation waits far longer than one that is woken, so this stops while that happens.
 */
final class Yielding {

    private static final int YIELDS = 4;
    private static final long SLOW_NANOS = Duration.ofMillis(1).toNanos();

    /** Long enough that one pause of the whole JVM, which makes every wait slow once, is a small part of it. */
    private static final long WINDOW_NANOS = Duration.ofMillis(50).toNanos();

    private static final long LONGEST_REST_NANOS = Duration.ofSeconds(3).toNanos();

    /** It rests after a window in which more than one wait in so many was slow, and twice as long after each further one. */
    private static final int WAITS_PER_SLOW_ONE = 12;

    private final Ticker ticker;
    private final Runnable giveWay;
    private final LongAdder waits = new LongAdder();
    private final LongAdder slowWaits = new LongAdder();

    /** In the future while it rests. */
    private volatile long windowStart;

    private long rest;

    Yielding(Ticker ticker, Runnable giveWay) {
        this.ticker = ticker;
        this.giveWay = giveWay;
        this.windowStart = ticker.nanos();
    }

    void awhile(Future<?> until) {
        long start = ticker.nanos();
        if (until.isDone() || start - windowStart < 0) {
            return;
        }
        long now = start;
        for (int i = 0; i < YIELDS && !until.isDone() && now - start < SLOW_NANOS; i++) {
            giveWay.run();
            now = ticker.nanos();
        }
        waits.increment();
        if (now - start >= SLOW_NANOS) {
            slowWaits.increment();
        }
        if (now - windowStart >= WINDOW_NANOS) {
            endWindow(now);
        }
    }

    private synchronized void endWindow(long now) {
        if (now - windowStart >= WINDOW_NANOS) {
            boolean harmful = slowWaits.sumThenReset() * WAITS_PER_SLOW_ONE > waits.sumThenReset();
            rest = harmful ? Math.min(LONGEST_REST_NANOS, Math.max(WINDOW_NANOS, 2 * rest)) : 0;
            windowStart = now + rest;
        }
    }
}
