package io.cacheguard.system.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Each series has the 60 samples of a run over two million keys. */
final class GaugeTest {

    private static final long KEYS_PER_SAMPLE = 2_000_000 / 60;

    @Test
    void aLeakOfEightBytesForEachKeyFails() {
        assertThat(levelsOff(Gauge.HEAP_KB, i -> 60_000 + i * KEYS_PER_SAMPLE * 8 / 1024))
                .isFalse();
    }

    @Test
    void aLeakOfAThreadEachMinuteFails() {
        assertThat(levelsOff(Gauge.THREADS, i -> 70 + i / 3)).isFalse();
    }

    @Test
    void aLeakThatBeginsHalfwayFails() {
        assertThat(levelsOff(Gauge.OUTBOX_ROWS, i -> Math.max(0, i - 30) * 5)).isFalse();
    }

    @Test
    void aLeakFailsAlthoughEveryOtherSampleIsLower() {
        assertThat(levelsOff(Gauge.ZOOKEEPER_NODES, i -> 660 + i * 50 - i % 2 * 400))
                .isFalse();
    }

    @Test
    void aKeyLeftBehindByEachWriteFails() {
        assertThat(levelsOff(Gauge.REDIS_KEYS, i -> 5000 + i * KEYS_PER_SAMPLE / Rounds.KEYS_PER_ROUND))
                .isFalse();
    }

    @Test
    void aCacheThatFillsAndThenWaversPasses() {
        assertThat(levelsOff(Gauge.REDIS_KEYS, i -> Math.min(i, 15) * 1000 + i % 5 * 200))
                .isTrue();
    }

    @Test
    void aLateBurstThatDrainsPasses() {
        assertThat(levelsOff(Gauge.OUTBOX_ROWS, i -> i == 57 || i == 58 ? 900 : i % 3))
                .isTrue();
    }

    private static boolean levelsOff(Gauge gauge, LongUnaryOperator series) {
        return gauge.trend(LongStream.range(0, 60).map(series).boxed().toList()).levelsOff();
    }
}
