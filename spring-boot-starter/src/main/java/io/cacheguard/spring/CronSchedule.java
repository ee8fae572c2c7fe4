package io.cacheguard.spring;

import io.cacheguard.domain.Schedule;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import org.springframework.scheduling.support.CronExpression;

/**
 * A schedule by the calendar, such as {@code CronSchedule.of("0 0 4 * * *", ZoneId.of("Europe/Paris"))}.
 *
 * <p>Timers do not follow the wall clock, so one may wake a moment before its occurrence. That occurrence must not come
 * again, so it counts as past for the last 5 seconds before it, or the last tenth of its interval if that is shorter.
 */
public final class CronSchedule implements Schedule {

    private static final Duration MOMENT = Duration.ofSeconds(5);
    private static final int MOMENTS_PER_INTERVAL = 10;

    private final CronExpression cron;
    private final Clock clock;

    CronSchedule(String expression, Clock clock) {
        this.cron = CronExpression.parse(expression.strip().replaceAll("\\s+", " "));
        this.clock = clock;
        after(ZonedDateTime.now(clock));
    }

    /**
     * Returns the schedule of a {@link CronExpression}: six fields, from the second to the day of the week, or a macro such
     * as {@code @daily}.
     *
     * @throws IllegalArgumentException if the expression is malformed or never occurs
     */
    public static Schedule of(String expression, ZoneId zone) {
        return new CronSchedule(expression, Clock.system(zone));
    }

    @Override
    public Duration untilNext() {
        ZonedDateTime now = ZonedDateTime.now(clock);
        ZonedDateTime next = after(now);
        return Duration.between(now, isAMomentAway(next, Duration.between(now, next)) ? after(next) : next);
    }

    private boolean isAMomentAway(ZonedDateTime occurrence, Duration left) {
        return left.compareTo(MOMENT) <= 0
                && after(occurrence.minus(left.multipliedBy(MOMENTS_PER_INTERVAL)))
                        .isEqual(occurrence);
    }

    private ZonedDateTime after(ZonedDateTime time) {
        ZonedDateTime next = cron.next(time);
        if (next == null) {
            throw new IllegalArgumentException("The cron expression '%s' never occurs".formatted(cron));
        }
        return next;
    }
}
