package io.cacheguard.application;

/** Tells when a cache's keys have been missing from the store one after another, so that the next probably is too. */
final class MissStreak {

    private static final int LONG_ENOUGH = 4;

    /** Updates may be lost, which costs a round trip at worst. */
    private volatile int misses;

    boolean lasts() {
        return misses >= LONG_ENOUGH;
    }

    void note(boolean missed) {
        int seen = misses;
        int next = missed ? Math.min(seen + 1, LONG_ENOUGH) : 0;
        if (next != seen) {
            misses = next;
        }
    }
}
