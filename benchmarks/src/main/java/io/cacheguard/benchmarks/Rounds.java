package io.cacheguard.benchmarks;

import java.time.Duration;

/** How many rounds of what length each contender runs. */
record Rounds(int warmUp, int measured, Duration length) {

    private static final int FEWEST = 3;

    /**
     * Shares a time between the contenders, so that the fewer they are, the warmer each gets.
     *
     * @param quickSeconds the time in quick mode; a full run takes five times as long
     */
    static Rounds sharing(double quickSeconds, int contenders, Pace pace) {
        Duration length = Duration.ofMillis(pace.pick(20, 200, 500));
        if (pace == Pace.SMOKE) {
            return new Rounds(1, 1, length);
        }
        int all = (int) (quickSeconds * pace.pick(0, 1000, 5000) / length.toMillis() / contenders);
        int measured = Math.max(FEWEST, all * 9 / 20);
        return new Rounds(Math.max(FEWEST, all - measured), measured, length);
    }

    String method() {
        return Report.format(
                "The median of %d interleaved rounds of %,d ms, after %d to warm up. Higher is better.",
                measured, length.toMillis(), warmUp);
    }
}
