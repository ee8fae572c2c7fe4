package io.cacheguard.springtests;

import static io.cacheguard.springtests.Applications.ORDINARY;
import static io.cacheguard.springtests.Expected.always;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

/** Shows that the harness notices what it is there to notice. */
class ComparisonTest {

    @Test
    void anUnnamedDifferenceInAResultFails() {
        assertThatThrownBy(() -> ORDINARY.check(always(false), run -> run.see(run.second()::hasStarter)))
                .hasMessageContainingAll("What STARTER saw", "What STARTER_SECOND saw")
                .hasMessageNotContaining("What SPRING saw");
    }

    @Test
    void aDifferenceInTheDatabaseFails() {
        assertThatThrownBy(() ->
                        ORDINARY.check(always(), run -> run.row("" + run.first().hasStarter())))
                .hasMessageContaining("The database of STARTER");
    }

    @Test
    void anExceptionThatEndsAScenarioFails() {
        assertThatThrownBy(() -> ORDINARY.check(always(), _ -> {
                    throw new Refusal("too early");
                }))
                .hasMessageContaining("too early");
    }
}
