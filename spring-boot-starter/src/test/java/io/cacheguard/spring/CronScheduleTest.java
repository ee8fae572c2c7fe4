package io.cacheguard.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class CronScheduleTest {

    private static final ZoneId PARIS = ZoneId.of("Europe/Paris");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 0 4 * * *         | 2026-01-10T02:00:00Z | PT1H
            0 0 4 * * *         | 2026-01-10T02:59:54Z | PT6S
            0 0 4 * * *         | 2026-01-10T03:00:00Z | PT24H
            0 0 4 * * *         | 2026-03-28T03:00:00Z | PT23H
            ' 0  0\t4 * * sun ' | 2026-01-10T03:00:00Z | PT24H
            @Daily              | 2026-01-10T22:00:00Z | PT1H
            * * * * * *         | 2026-01-10T03:00:00.5Z | PT0.5S
            0,2 0 4 * * *       | 2026-01-10T03:00:00Z | PT2S
            """)
    void theNextOccurrenceIsInTheGivenZone(String expression, Instant now, Duration left) {
        assertThat(new CronSchedule(expression, Clock.fixed(now, PARIS)).untilNext())
                .isEqualTo(left);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 0 4 * * * | 2026-01-10T02:59:59.999Z | PT24H0.001S
            0 0 4 * * * | 2026-01-10T02:59:56Z     | PT24H4S
            * * * * * * | 2026-01-10T02:59:59.99Z  | PT1.01S
            """)
    void aTimerThatWokeEarlyIsSentToTheOccurrenceAfter(String expression, Instant now, Duration left) {
        assertThat(new CronSchedule(expression, Clock.fixed(now, PARIS)).untilNext())
                .isEqualTo(left);
    }

    @Test
    void itRunsOnTheWallClock() {
        assertThat(CronSchedule.of("* * * * * *", PARIS).untilNext())
                .isBetween(Duration.ofMillis(100), Duration.ofMillis(1_100));
    }

    @ParameterizedTest
    @ValueSource(strings = {"0 4 * * *", "0 0 25 * * *", "0 0 0 30 2 *"})
    void anExpressionThatIsMalformedOrNeverOccursIsRefusedAtOnce(String expression) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> CronSchedule.of(expression, PARIS))
                .withMessageContaining(expression);
    }
}
