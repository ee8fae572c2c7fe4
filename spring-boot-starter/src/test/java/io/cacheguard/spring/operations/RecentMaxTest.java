package io.cacheguard.spring.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.testkit.FakeClock;
import java.time.Duration;
import org.junit.jupiter.api.Test;

final class RecentMaxTest {
    private final FakeClock clock = new FakeClock();
    private final RecentMax max = new RecentMax(clock);

    @Test
    void aSpikeShowsForAtLeastOneWindowAndAtMostTwo() {
        max.record(Duration.ofSeconds(3));
        clock.advance(RecentMax.WINDOW);
        max.record(Duration.ofSeconds(1));
        assertThat(max.get()).hasSeconds(3);

        clock.advance(RecentMax.WINDOW);
        assertThat(max.get()).hasSeconds(1);
    }

    @Test
    void nothingIsLeftAfterAQuietSpell() {
        max.record(Duration.ofSeconds(3));
        clock.advance(RecentMax.WINDOW.multipliedBy(2));

        assertThat(max.get()).isZero();
    }
}
