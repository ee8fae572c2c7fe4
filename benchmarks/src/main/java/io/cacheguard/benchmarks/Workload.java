package io.cacheguard.benchmarks;

import io.cacheguard.benchmarks.contender.Contender;
import java.time.Duration;
import java.util.List;

/** What callers do over and over, as fast as they can. */
interface Workload {

    /** Returns a sentence for the report. */
    String method();

    Lineup<Fleet> start(Run run, List<Contender> contenders);

    /** Is called once before the fleet's first round. */
    default void prepare(Fleet fleet) throws Exception {}

    default Lineup<Fleet> ready(String title, Run run, List<Contender> contenders) throws Exception {
        Lineup<Fleet> lineup = start(run, contenders);
        try {
            lineup.rounds(title + ": preparing", 1, fleet -> {
                prepare(fleet);
                return fleet;
            });
            return lineup;
        } catch (Exception e) {
            lineup.close();
            throw e;
        }
    }

    Rate round(Run run, Fleet fleet, Crowd callers, Duration length) throws Exception;
}
