package io.cacheguard.application;

import static com.google.common.base.Preconditions.checkArgument;

import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.Settings;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.ratelimiter.RateLimiter;
import java.time.Duration;
import java.util.Optional;

/**
 * How much this node may ask of one origin. A load beyond it waits for a bounded time, and is then shed with an {@link
 * io.cacheguard.domain.OverloadedException}. A batch counts as one load. Give caches on one database the same instance,
 * and they share it.
 *
 * <p>A load never waits for a free place if its caller is a loader or holds a connection, since those who have the places
 * may be waiting for that caller.
 */
public final class OriginLimit {

    public static final int DEFAULT_CONCURRENT_LOADS = 32;
    public static final Duration DEFAULT_MAX_WAIT = Duration.ofSeconds(2);

    private static final int BREAKER_WINDOW = 20;

    final int concurrentLoads;
    final Places places;
    final Duration maxWait;
    final Optional<RateLimiter> rate;
    final Optional<CircuitBreaker> breaker;
    final Duration breakerPause;
    private final int loadsPerSecond;
    private final double failureShare;

    private OriginLimit(Builder settings) {
        concurrentLoads = settings.concurrentLoads;
        places = new Places(concurrentLoads);
        maxWait = settings.maxWait;
        loadsPerSecond = settings.loadsPerSecond;
        failureShare = settings.failureShare;
        rate = settings.loadsPerSecond == 0
                ? Optional.empty()
                : Optional.of(Budgets.of(settings.loadsPerSecond, Duration.ofSeconds(1), maxWait));
        breakerPause = settings.breakerPause;
        breaker = breakerPause.isZero()
                ? Optional.empty()
                : Optional.of(CircuitBreaker.of(
                        "origin",
                        CircuitBreakerConfig.custom()
                                .slidingWindowSize(BREAKER_WINDOW)
                                .minimumNumberOfCalls(BREAKER_WINDOW / 2)
                                .failureRateThreshold((float) (100 * settings.failureShare))
                                .waitDurationInOpenState(breakerPause)
                                .permittedNumberOfCallsInHalfOpenState(1)
                                .maxWaitDurationInHalfOpenState(CachePolicy.DEFAULT.loadLimit())
                                .build()));
    }

    /** Starts from the defaults, which have neither a rate nor a breaker. */
    public static Builder builder() {
        return new Builder();
    }

    /** Starts from this limit's settings. What it builds shares nothing with this one. */
    public Builder toBuilder() {
        Builder copy = new Builder().concurrentLoads(concurrentLoads).maxWait(maxWait);
        copy.loadsPerSecond = loadsPerSecond;
        copy.failureShare = failureShare;
        copy.breakerPause = breakerPause;
        return copy;
    }

    /** The settings of a limit. Each method refuses a bad value at once. */
    public static final class Builder {

        private int concurrentLoads = DEFAULT_CONCURRENT_LOADS;
        private Duration maxWait = DEFAULT_MAX_WAIT;
        private int loadsPerSecond;
        private double failureShare;
        private Duration breakerPause = Duration.ZERO;

        private Builder() {}

        /** Sets how many loads may run at once. */
        public Builder concurrentLoads(int loads) {
            Settings.atLeast("concurrentLoads", loads, 1);
            this.concurrentLoads = loads;
            return this;
        }

        /** Sets how long a load may wait for its turn; zero to shed it at once. */
        public Builder maxWait(Duration maxWait) {
            this.maxWait = Settings.durationOrZero("maxWait", maxWait);
            return this;
        }

        /** Limits how many loads may begin in each second. */
        public Builder loadsPerSecond(int loads) {
            Settings.atLeast("loadsPerSecond", loads, 1);
            this.loadsPerSecond = loads;
            return this;
        }

        /** Sheds all loads for the pause once this share of the last 10 to 20 has failed. Then one load tries again. */
        public Builder breaker(double failureShare, Duration pause) {
            checkArgument(
                    failureShare >= 0.01 && failureShare <= 1,
                    "failureShare must be between 0.01 and 1, but is %s",
                    failureShare);
            this.failureShare = failureShare;
            this.breakerPause = Settings.duration("pause", pause);
            return this;
        }

        public OriginLimit build() {
            return new OriginLimit(this);
        }
    }
}
