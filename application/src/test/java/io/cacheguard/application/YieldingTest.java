package io.cacheguard.application;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.testkit.FakeClock;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class YieldingTest {

    private final FakeClock clock = new FakeClock();
    private final CompletableFuture<Void> reply = new CompletableFuture<>();
    private Duration othersTake = Duration.ofNanos(1000);
    private int yields;
    private final Yielding yielding = new Yielding(clock, () -> {
        yields++;
        clock.advance(othersTake);
    });

    @Test
    void aWaitYieldsAFewTimesAtMost() {
        assertThat(yieldsIn(1)).isEqualTo(4);
        reply.complete(null);
        assertThat(yieldsIn(1)).isZero();
    }

    @Test
    void itStopsWhileOthersKeepTheCoreAndTriesAgainLater() {
        othersTake = Duration.ofMillis(3);
        int inTenSeconds = 0;
        while (clock.nanos() < Duration.ofSeconds(10).toNanos()) {
            inTenSeconds += yieldsIn(1);
            clock.advance(Duration.ofMillis(1));
        }
        assertThat(othersTake.multipliedBy(inTenSeconds)).isBetween(Duration.ofMillis(50), Duration.ofMillis(500));

        othersTake = Duration.ofNanos(1000);
        clock.advance(Duration.ofSeconds(3));
        assertThat(yieldsIn(1000)).isEqualTo(4000);
    }

    @Test
    void aFewSlowWaitsAmongManyDoNotStopIt() {
        yieldsIn(5000);
        othersTake = Duration.ofMillis(3);
        assertThat(yieldsIn(20)).isEqualTo(20);
    }

    private int yieldsIn(int waits) {
        yields = 0;
        IntStream.range(0, waits).forEach(i -> yielding.awhile(reply));
        return yields;
    }
}
