package io.cacheguard.benchmarks;

/** How long a run takes. */
enum Pace {
    SMOKE(" Smoke mode: the figures mean nothing."),
    QUICK(" Quick mode."),
    FULL("");

    /** What a report says of it. */
    final String remark;

    Pace(String remark) {
        this.remark = remark;
    }

    int pick(int smoke, int quick, int full) {
        return switch (this) {
            case SMOKE -> smoke;
            case QUICK -> quick;
            case FULL -> full;
        };
    }
}
