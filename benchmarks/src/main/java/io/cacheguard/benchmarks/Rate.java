package io.cacheguard.benchmarks;

import com.google.common.math.Quantiles;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Operations per second.
 *
 * @param originCalls per operation
 */
record Rate(double median, double slowest, double fastest, double originCalls) {

    /** Returns the rate of one round. */
    static Rate of(double perSecond, double originCalls) {
        return new Rate(perSecond, perSecond, perSecond, originCalls);
    }

    static Rate over(List<Rate> rounds) {
        List<Double> rates = rounds.stream().map(Rate::median).toList();
        return new Rate(
                Quantiles.median().compute(rates),
                Collections.min(rates),
                Collections.max(rates),
                rounds.stream().collect(Collectors.averagingDouble(Rate::originCalls)));
    }
}
