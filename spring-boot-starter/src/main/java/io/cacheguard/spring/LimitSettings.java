package io.cacheguard.spring;

import io.cacheguard.application.OriginLimit;
import io.cacheguard.domain.Settings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * An {@link OriginLimit} as text. Null means not set.
 *
 * @param concurrentLoads how many loads may run at once on this node
 * @param maxWait how long a load may wait for its turn before it is shed
 * @param loadsPerSecond how many loads may begin in each second on this node
 * @param breakerFailureShare the share of recent loads that must fail for the breaker to open
 * @param breakerPause for how long an open breaker sheds all loads
 */
record LimitSettings(
        @Nullable Integer concurrentLoads,
        @Nullable Duration maxWait,
        @Nullable Integer loadsPerSecond,
        @Nullable Double breakerFailureShare,
        @Nullable Duration breakerPause) {

    private static final String SHARE = "breaker-failure-share";
    private static final String PAUSE = "breaker-pause";

    static OriginLimit limitOf(Section section) {
        return limitOf(section, OriginLimit.builder());
    }

    static OriginLimit limitOf(Section section, OriginLimit.Builder limit) {
        section.bind(LimitSettings.class).applyTo(limit, section);
        return limit.build();
    }

    private void applyTo(OriginLimit.Builder limit, Section section) {
        section.apply("concurrent-loads", concurrentLoads, limit::concurrentLoads);
        section.apply("max-wait", maxWait, limit::maxWait);
        section.apply("loads-per-second", loadsPerSecond, limit::loadsPerSecond);
        if (breakerFailureShare != null && breakerPause != null) {
            section.apply(PAUSE, breakerPause, pause -> Settings.duration("It", pause));
            section.apply(SHARE, breakerFailureShare, share -> limit.breaker(share, breakerPause));
        } else if (breakerFailureShare != null || breakerPause != null) {
            throw section.get(breakerPause == null ? SHARE : PAUSE)
                    .refused("A breaker needs both %s and %s".formatted(SHARE, PAUSE));
        }
    }
}
