package io.cacheguard.spring.operations;

import io.cacheguard.domain.time.Ticker;
import java.time.Duration;

/** The longest duration of this window and the one before, so that a spike shows for a while and then passes. */
final class RecentMax {
    static final Duration WINDOW = Duration.ofSeconds(10);

    private final Ticker ticker;
    private long window;
    private long current;
    private long previous;

    RecentMax(Ticker ticker) {
        this.ticker = ticker;
    }

    synchronized void record(Duration took) {
        turn();
        current = Math.max(current, took.toNanos());
    }

    synchronized Duration get() {
        turn();
        return Duration.ofNanos(Math.max(current, previous));
    }

    private void turn() {
        long now = Math.floorDiv(ticker.nanos(), WINDOW.toNanos());
        if (now != window) {
            previous = now == window + 1 ? current : 0;
            current = 0;
            window = now;
        }
    }
}
