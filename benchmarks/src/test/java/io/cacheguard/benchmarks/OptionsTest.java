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
        assertThat(options.among(NearHit.direct().contenders()))
                .containsExactly(Contender.REDISSON_LOCAL, Contender.CAFFEINE);
        assertThat(Options.parse("--only=jetcache").contenders())
                .containsExactly(Contender.JETCACHE_REMOTE, Contender.JETCACHE_TWO_LEVEL);
    }

    @Test
    void aGroupStandsForItsRowsAndSkipsThoseWithoutAContender() {
        assertThat(Options.parse().rows()).containsExactlyElementsOf(Rows.TUNED.values());
        assertThat(Options.parse("Untuned", "--only=redisson-local").rows())
                .extracting(Rows.ALL.inverse()::get)
                .containsExactly("keys", "writes", "growth");
    }

    @Test
    void quickModeLeavesOutTheLockingWriterUnlessItIsNamed() {
        assertThat(Options.parse("--quick").contenders())
                .contains(Contender.SPRING_DEFAULT)
                .doesNotContain(Contender.SPRING_LOCKING);
        assertThat(Options.parse("--quick", "--only=spring").contenders()).contains(Contender.SPRING_LOCKING);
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
