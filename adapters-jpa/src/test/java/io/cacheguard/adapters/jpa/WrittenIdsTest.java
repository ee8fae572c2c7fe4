package io.cacheguard.adapters.jpa;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class WrittenIdsTest {

    @Test
    void tooManyIdsBecomeEverythingAndAreLetGo() {
        WrittenIds written = new WrittenIds();
        IntStream.range(0, 100_000).forEach(written::add);
        assertThat(written.contains(-1)).isFalse();

        IntStream.range(100_000, 100_010).forEach(written::add);

        assertThat(written.contains(-1)).isTrue();
        assertThat(written.ids()).isEmpty();
    }
}
