package io.cacheguard.system.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheguard.system.Tool;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.ParameterException;

final class PlanTest {

    @Test
    void theSameSeedGivesTheSameScheduleAndAnotherGivesAnother() {
        assertThat(plan("--seed=1")).isEqualTo(plan("--seed=1")).isNotEqualTo(plan("--seed=2"));
    }

    @Test
    void theDefaultRunHasEveryKindOfFault() {
        assertThat(faults()).contains(Fault.values());
    }

    @Test
    void theTopologiesShareTheFaults() {
        assertThat(plan("--faults=100").values()).map(List::size).containsExactly(34, 33, 33);
    }

    @Test
    void aFaultComesOnlyWhereItApplies() {
        assertThat(faults("--lock=SetNX", "--topology=Standalone"))
                .doesNotContain(Fault.ZOOKEEPER_KILL, Fault.LAGGING_FAILOVER, Fault.RESHARDING)
                .doesNotHaveDuplicates();
        assertThat(plan("--only=resharding")).containsOnlyKeys(Topology.CLUSTER);
    }

    @Test
    void aRunThatCouldHaveNoFaultIsRefused() {
        assertThatThrownBy(() -> plan("--lock=setnx", "--only=zookeeper-kill"))
                .isInstanceOf(ParameterException.class)
                .hasMessageContaining("--only");
    }

    private static List<Fault> faults(String... options) {
        return plan(options).values().stream()
                .flatMap(List::stream)
                .map(Schedule.Step::fault)
                .toList();
    }

    private static Map<Topology, List<Schedule.Step>> plan(String... options) {
        Chaos chaos = new Chaos();
        Tool.commandLine(chaos).parseArgs(options);
        return chaos.plan();
    }
}
