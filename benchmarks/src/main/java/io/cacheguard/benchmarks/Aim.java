package io.cacheguard.benchmarks;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;

/**
 * A bound that a figure should keep.
 *
 * @param unit what follows the number
 */
record Aim(boolean upper, double bound, String unit) {

    private static final String RATIO = "×";

    static Aim atLeast(double ratio) {
        return new Aim(false, ratio, RATIO);
    }

    static Aim atMost(double ratio) {
        return atMost(ratio, RATIO);
    }

    static Aim atMost(double bound, String unit) {
        return new Aim(true, bound, unit);
    }

    /** Returns a line of the summary. The figure is rounded away from the aim, so that no miss reads like a hit. */
    List<String> judge(String work, double figure) {
        boolean met = upper ? figure <= bound : figure >= bound;
        return List.of(work, print(figure), (upper ? "at most " : "at least ") + print(bound), met ? "yes" : "no");
    }

    private String print(double figure) {
        BigDecimal rounded = BigDecimal.valueOf(figure).setScale(2, upper ? RoundingMode.CEILING : RoundingMode.FLOOR);
        return rounded.stripTrailingZeros().toPlainString() + unit;
    }
}
