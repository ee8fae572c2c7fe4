package io.cacheguard.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What each drill shows on any store and lock. The bounds leave room for a busy machine. */
abstract class DrillContract {
    abstract Caller api();

    record Sides(JsonNode cacheAside, JsonNode guarded) {
        static Sides of(Reply reply) {
            JsonNode report = reply.expect(200).json();
            return new Sides(report.required("cacheAside"), report.required("guarded"));
        }

        int aside(String figure) {
            return cacheAside.required(figure).intValue();
        }

        int guarded(String figure) {
            return guarded.required(figure).intValue();
        }
    }

    @Test
    void inABreakdownTheGuardLoadsOnce() {
        Sides sides = run("breakdown");

        assertThat(sides.aside("reads")).isEqualTo(sides.guarded("reads")).isEqualTo(200);
        assertThat(sides.aside("originLoads")).isBetween(2, 200);
        assertThat(sides.aside("peakOriginConcurrency")).isBetween(2, sides.aside("originLoads"));
        assertThat(sides.guarded("originLoads")).isOne();
        assertThat(sides.guarded("refusedCalls")).isZero();
        assertThat(sides.guarded().at("/latencyMillis/max").doubleValue())
                .as("the slowest read, which waited for a query")
                .isGreaterThanOrEqualTo(50);
    }

    @Test
    void inAPenetrationOnlyTheFiltersScansChecksAndFalsePositivesReachTheOrigin() {
        Sides sides = run("penetration");

        assertThat(sides.aside("originLoads")).isEqualTo(300);
        assertThat(sides.guarded("originLoads")).isBetween(2 + 20, 60);
    }

    @Test
    void inAnAvalancheTheGuardKeepsWithinTheOriginsConnections() {
        Sides sides = run("avalanche");

        assertThat(sides.aside("peakOriginConcurrency")).isGreaterThan(8);
        assertThat(sides.guarded("peakOriginConcurrency")).isBetween(2, 8);
        assertThat(sides.guarded("originLoads"))
                .as("loads, since the keys did expire")
                .isGreaterThan(50);
    }

    @Test
    void inTheRaceOnlyCacheAsideKeepsTheOldRows() {
        Sides sides = run("race");

        assertThat(sides.aside("oldReads")).isEqualTo(200);
        assertThat(sides.aside("originLoads")).isEqualTo(8);
        assertThat(sides.guarded("oldReads")).isZero();
        assertThat(sides.guarded("refusedCalls")).isZero();
        assertThat(sides.guarded("originLoads")).isGreaterThanOrEqualTo(16);
    }

    Sides run(String drill) {
        return Sides.of(api().post("/drills/" + drill, ""));
    }
}
