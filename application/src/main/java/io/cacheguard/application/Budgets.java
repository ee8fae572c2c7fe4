package io.cacheguard.application;

import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import java.time.Duration;

/** Makes rate limiters. */
final class Budgets {

    private Budgets() {}

    /** Allows so many in each period, and lets a permit be reserved at most {@code maxWait} ahead. */
    static RateLimiter of(int permits, Duration period, Duration maxWait) {
        return RateLimiter.of(
                "budget",
                RateLimiterConfig.custom()
                        .limitForPeriod(permits)
                        .limitRefreshPeriod(period)
                        .timeoutDuration(maxWait)
                        .build());
    }
}
