package io.cacheguard.application;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ThreadLocalRandom;

/** Picks the calls that refresh a key. Near its expiry nearly all would be drawn, so each attempt keeps others off. */
final class Refreshes {

    private static final int MAX_KEYS = 10_000;
    private static final long MIN_PAUSE_MILLIS = 100;

    /** @param handedOn whether the near cache drew it, and its caller has yet to reach the store */
    private record Attempt(long nextAt, boolean handedOn) {}

    private final Time time;
    private final ConcurrentMap<Long, Attempt> attempts;

    Refreshes(Time time) {
        Cache<Long, Attempt> bounded = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumSize(MAX_KEYS)
                .build();
        this.time = time;
        this.attempts = bounded.asMap();
    }

    /** Tells whether a call that found a near copy should go on to the store, to refresh it. */
    boolean drawnAtCopy(long hash, long remaining, long refreshTime) {
        return drawn(remaining, refreshTime) && begin(hash, refreshTime, true);
    }

    /** Tells whether a call that found the entry in the store should refresh it. */
    boolean drawnAtStore(long hash, long remaining, long refreshTime) {
        Attempt last = attempts.get(hash);
        boolean handedOn =
                last != null && last.handedOn() && attempts.replace(hash, last, new Attempt(last.nextAt(), false));
        return handedOn || (drawn(remaining, refreshTime) && begin(hash, refreshTime, false));
    }

    /** Tells whether a call that found an expired entry should start its refresh. */
    boolean dueInGrace(long hash, long refreshTime) {
        return begin(hash, refreshTime, false);
    }

    private static boolean drawn(long remaining, long refreshTime) {
        return Freshness.drawn(
                remaining, refreshTime, ThreadLocalRandom.current().nextDouble());
    }

    private boolean begin(long hash, long refreshTime, boolean handedOn) {
        long now = time.now();
        Attempt last = attempts.get(hash);
        if (last != null && now - last.nextAt() < 0) {
            return false;
        }
        Attempt next = new Attempt(now + MILLISECONDS.toNanos(Math.max(MIN_PAUSE_MILLIS, refreshTime)), handedOn);
        return last == null ? attempts.putIfAbsent(hash, next) == null : attempts.replace(hash, last, next);
    }
}
