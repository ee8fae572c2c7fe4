package io.cacheguard.system.soak;

import com.google.common.math.Quantiles;
import java.util.List;
import java.util.Locale;

/** Something that must not grow with the number of keys that have been used. */
enum Gauge {
    HEAP_KB(512),
    THREADS(4),
    OPEN_FILES(4),
    CONNECTIONS(2),
    /** Entries last for a TTL, so they vary with the pace by as many as a TTL brings. */
    REDIS_KEYS(5000),
    /** As many locks as the rounds in progress can hold. */
    ZOOKEEPER_NODES(400),
    OUTBOX_ROWS(20);

    private static final double TOLERATED_GROWTH = 0.05;

    /** By how much it may differ between two samples of a steady state. */
    private final int noise;

    Gauge(int noise) {
        this.noise = noise;
    }

    /** The medians of the middle and of the last third of the samples. The first third is for pools and caches to fill. */
    record Trend(double middle, double last, double allowed) {
        boolean levelsOff() {
            return last <= allowed;
        }
    }

    Trend trend(List<Long> samples) {
        int third = samples.size() / 3;
        double middle = Quantiles.median().compute(samples.subList(third, samples.size() - third));
        double last = Quantiles.median().compute(samples.subList(samples.size() - third, samples.size()));
        return new Trend(middle, last, middle + Math.max(noise, middle * TOLERATED_GROWTH));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
