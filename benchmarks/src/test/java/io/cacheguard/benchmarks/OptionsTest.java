package io.cacheguard.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.cacheguard.benchmarks.contender.Contender;
import org.junit.jupiter.api.Test;

final class OptionsTest {

    @Test
    void onlyChoosesContendersByTheStartOfTheirNamesAndSkipsRowsWithoutAny() {
        Options options = Options.parse("--only=Caffeine, redisson-local");

        assertThat(options.rows()).singleElement().isInstanceOf(NearHit.class);
        assertThat(options.contendersOf(new NearHit())).containsExactly(Contender.REDISSON_LOCAL, Contender.CAFFEINE);
        assertThat(Options.parse("--only=spring").contenders())
                .containsExactly(Contender.SPRING_DEFAULT, Contender.SPRING_LOCKING);
    }

    @Test
    void anUnknownContenderOrANamedRowWithoutAnyIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Options.parse("--only=ehcache"))
                .withMessageContaining("'ehcache'");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Options.parse("--only=caffeine", "stampede"))
                .withMessageContaining("without a contender");
    }
}
