package io.cacheguard.system.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.system.Tool;
import io.cacheguard.system.chaos.Violation.Rule;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Short runs of what {@code scripts/chaos} does at length. */
final class ChaosIT {

    private final Chaos chaos = new Chaos();

    @Test
    void threeServicesKeepThePromisesThroughOneFaultAfterAnother() {
        int status =
                run("--lock=setnx", "--only=node-kill,node-freeze,one-way-link,eviction,old-snapshot,database-stall");

        assertThat(chaos.summary.violations()).isEmpty();
        assertThat(status).isZero();
        assertThat(chaos.summary.faults()).hasSize(6);
        assertThat(chaos.summary.hits()).as("reads that the cache answered").isGreaterThan(500);
        assertThat(chaos.summary.mostLoads()).as("loads seen at once").isGreaterThan(1);
    }

    @Test
    void theCheckerCatchesThePlainSetNxRecipe() {
        int status = run("--subject=recipe", "--only=old-snapshot,database-stall");

        assertThat(chaos.summary.violations())
                .map(Violation::rule)
                .contains(Rule.OLD_READ, Rule.TOO_MANY_LOADS)
                .doesNotContain(Rule.LOST_WRITE, Rule.UNWRITTEN_VALUE);
        assertThat(status).isOne();
    }

    /** With this seed, the killed node restarts during faults that do not need it, which saves time. */
    private int run(String... options) {
        Stream<String> common = Stream.of("--topology=standalone", "--seed=29", "--operations=5000", "--minutes=2");
        return Tool.commandLine(chaos)
                .execute(Stream.concat(common, Stream.of(options)).toArray(String[]::new));
    }
}
