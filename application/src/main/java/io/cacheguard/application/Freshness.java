package io.cacheguard.application;

import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.StalePolicy;

/** Says what an entry is still good for. Times are milliseconds on the roster's clock. */
record Freshness(CachePolicy policy) {

    /** Stands for the round trips around a load, so that even a very quick one is begun in time. */
    private static final long REFRESH_OVERHEAD_MILLIS = 25;

    /** Any earlier, and not one call in a hundred million would be drawn. */
    private static final int MAX_LEAD_IN_REFRESH_TIMES = 20;

    enum State {
        FRESH,
        /** To be served while it is refreshed in the background. */
        IN_GRACE,
        /** To be served only if a load fails. */
        FOR_ERRORS,
        USELESS
    }

    State of(Entry entry, long now) {
        long overdue = now - entry.expiry();
        if (overdue < 0) {
            return State.FRESH;
        } else if (overdue >= retention(entry)) {
            return State.USELESS;
        }
        return overdue < policy.stale().grace().toMillis() ? State.IN_GRACE : State.FOR_ERRORS;
    }

    /** Returns how long the store keeps the entry after its expiry. */
    long retention(Entry entry) {
        StalePolicy stale = policy.stale();
        return Math.min(
                entry.end() - entry.expiry(),
                Math.max(stale.grace().toMillis(), stale.ifError().toMillis()));
    }

    static long refreshTime(Entry entry) {
        return refreshTime(entry.loadTime().toMillis());
    }

    static long refreshTime(long loadTime) {
        return loadTime + REFRESH_OVERHEAD_MILLIS;
    }

    /** Returns how long before its expiry the entry may be refreshed: a small part of its TTL, however busy its key. */
    long refreshWindow(Entry entry) {
        if (!policy.earlyRefresh() || entry.end() <= entry.expiry()) {
            return 0;
        }
        return refreshWindow(entry.lifetime(), refreshTime(entry));
    }

    static long refreshWindow(long ttl, long takes) {
        return Math.min(Math.min(MAX_LEAD_IN_REFRESH_TIMES * takes, ttl / 2), Math.max(ttl / 10, 3 * takes));
    }

    /** XFetch: a call's chance of being the one to refresh grows exponentially towards the expiry. */
    static boolean drawn(long remaining, long refreshTime, double random) {
        return -refreshTime * Math.log(random) >= remaining;
    }
}
