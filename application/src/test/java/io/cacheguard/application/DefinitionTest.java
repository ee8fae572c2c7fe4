package io.cacheguard.application;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.cacheguard.adapters.local.LocalLocks;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Loader;
import java.time.Duration;
import java.util.BitSet;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class DefinitionTest {

    @AutoClose
    private final LocalNode node = new LocalNode();

    @ParameterizedTest
    @ValueSource(strings = {"PT0S", "PT-1S", "PT0.0001S", "PT1000000H"})
    void aBadDurationIsRefusedAtOnceWithItsSettingAndValue(Duration bad) {
        Map<String, Runnable> settings = Map.of(
                "ttl", () -> node.shops().ttl(bad),
                "absentTtl", () -> node.shops().absentTtl(bad),
                "loadLimit", () -> node.shops().loadLimit(bad),
                "maxWait", () -> node.shops().maxWait(bad),
                "backendTimeout",
                        () -> CacheGuards.builder(node.store, new LocalLocks()).backendTimeout(bad));

        settings.forEach((name, set) -> assertThatIllegalArgumentException()
                .isThrownBy(set::run)
                .withMessageStartingWith(name)
                .withMessageEndingWith(bad.toString()));
    }

    @ParameterizedTest
    @ValueSource(doubles = {-0.1, 1, 10, Double.NaN})
    void aBadJitterIsRefusedAtOnce(double bad) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> node.shops().jitter(bad))
                .withMessageContainingAll("jitter", "" + bad);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "  ", "a\nb"})
    void aBadNameIsRefused(String bad) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> node.guards.define(bad, Long.class, String.class))
                .withMessageContaining("name")
                .withMessageNotContaining("\n");
    }

    @Test
    void aNameIsTakenOnceWhateverSpacesSurroundIt() {
        node.shops().build(node::load);

        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        node.guards.define(" shops ", Long.class, String.class).build(node::load))
                .withMessageContaining("'shops' is already defined");
    }

    @Test
    void aKeyTypeWithoutTextNeedsAKeyCodecAndTheFailureLeavesTheNameFree() {
        CacheDefinition<BitSet, Integer> bits = node.guards.define("bits", BitSet.class, Integer.class);
        Loader<BitSet, Integer> count = key -> Optional.of(key.cardinality());

        assertThatIllegalArgumentException().isThrownBy(() -> bits.build(count)).withMessageContaining("keyCodec");
        assertThat(bits.keyCodec(BitSet::toString).build(count).get(new BitSet()))
                .contains(0);
    }

    @Test
    void primitiveTypesStandForTheirBoxes() {
        CacheGuard<Long, Long> doubled =
                node.guards.define("doubled", long.class, long.class).build(id -> Optional.of(2 * id));

        assertThat(doubled.get(2L)).contains(4L);
        assertThat(doubled.get(2L, id -> Optional.empty())).contains(4L);
    }
}
