package io.cacheguard.application;

import io.cacheguard.domain.time.Ticker;
import java.time.Duration;
import java.util.concurrent.Future;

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
    private static final long REST_NANOS = Duration.ofSeconds(1).toNanos();

    /** It stops if more than one wait in so many is slow. */
    private static final int COST_OF_A_SLOW_WAIT = 16;

    /** Enough to outlast a pause of the whole JVM, which makes every wait slow once. */
    private static final int MAX_CREDIT = 4096;

    private static final int TRIAL_CREDIT = MAX_CREDIT / 32;

    private final Ticker ticker;
    private final Runnable giveWay;

    /** Updates may be lost, which does an estimate no harm. */
    private volatile int credit = TRIAL_CREDIT;

    private volatile long restingUntil;

    Yielding(Ticker ticker, Runnable giveWay) {
        this.ticker = ticker;
        this.giveWay = giveWay;
        this.restingUntil = ticker.nanos();
    }

    void awhile(Future<?> until) {
        long start = ticker.nanos();
        if (until.isDone() || start - restingUntil < 0) {
            return;
        }
        long now = start;
        for (int i = 0; i < YIELDS && !until.isDone() && now - start < SLOW_NANOS; i++) {
            giveWay.run();
            now = ticker.nanos();
        }
        account(now - start < SLOW_NANOS ? 1 : -COST_OF_A_SLOW_WAIT, now);
    }

    private void account(int change, long now) {
        int next = credit + change;
        if (next < 0) {
            restingUntil = now + REST_NANOS;
            credit = TRIAL_CREDIT;
        } else if (next <= MAX_CREDIT) {
            credit = next;
        }
    }
}
