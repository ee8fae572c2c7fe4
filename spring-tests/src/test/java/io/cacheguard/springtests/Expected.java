package io.cacheguard.springtests;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a scenario must see in each set-up, in the order of its calls of {@link Run#see}. The starter's outcome can be unlike
 * Spring's only by naming a {@link Difference}.
 */
final class Expected {

    /** Spring's half of an expectation. */
    static final class OnSpring {
        private final List<String> spring;

        private OnSpring(List<String> spring) {
            this.spring = spring;
        }

        /** States the outcome wherever the first node has the starter. */
        Expected but(Difference difference, Object... withStarter) {
            return differing(difference, texts(withStarter), texts(withStarter));
        }

        /** States the outcome where both nodes have the starter. With one of each, it is Spring's. */
        Expected butOnBothNodes(Difference difference, Object... withStarter) {
            return differing(difference, texts(withStarter), spring);
        }

        private Expected differing(Difference difference, List<String> onBoth, List<String> onFirst) {
            assertThat(onBoth).as("the outcome that shows %s", difference).isNotEqualTo(spring);
            return new Expected(
                    difference.sentence(),
                    Map.of(
                            Setup.SPRING,
                            spring,
                            Setup.STARTER,
                            onBoth,
                            Setup.STARTER_FIRST,
                            onFirst,
                            Setup.STARTER_SECOND,
                            spring));
        }
    }

    private final String reason;
    private final Map<Setup, List<String>> outcomes;

    private Expected(String reason, Map<Setup, List<String>> outcomes) {
        this.reason = reason;
        this.outcomes = new EnumMap<>(outcomes);
    }

    /** Expects the same in every set-up. */
    static Expected always(Object... outcome) {
        Map<Setup, List<String>> outcomes = new EnumMap<>(Setup.class);
        for (Setup setup : Setup.values()) {
            outcomes.put(setup, texts(outcome));
        }
        return new Expected("No difference is intended.", outcomes);
    }

    static OnSpring onSpring(Object... outcome) {
        return new OnSpring(texts(outcome));
    }

    /** Runs the scenario only with the starter on both nodes, for a case where Spring's outcome is up to chance. */
    static Expected withStarter(Difference difference, Object... outcome) {
        return new Expected(difference.sentence(), Map.of(Setup.STARTER, texts(outcome)));
    }

    Set<Setup> setups() {
        return outcomes.keySet();
    }

    List<String> in(Setup setup) {
        return outcomes.get(setup);
    }

    String reason() {
        return reason;
    }

    private static List<String> texts(Object... outcome) {
        return Stream.of(outcome).map(String::valueOf).toList();
    }
}
