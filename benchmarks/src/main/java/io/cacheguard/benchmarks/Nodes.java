package io.cacheguard.benchmarks;

import io.cacheguard.benchmarks.contender.Contender;
import java.util.List;
import java.util.Map;

/** The stampede and the invalidation, on fewer and on more nodes. */
final class Nodes implements Row {

    /** The same for every number of nodes, each of which divides it. */
    private static final int CALLERS = 192;

    @Override
    public List<Contender> contenders() {
        return List.of(Contender.CACHEGUARD_DEFAULT, Contender.RECIPE);
    }

    @Override
    public void run(Run run) throws Exception {
        for (int nodes : List.of(2, 8, 32)) {
            String stampede = Report.format("Stampede of %d callers on %d nodes, ", CALLERS, nodes);
            Map<Contender, Stampede.Result> results = Stampede.measure(run, contenders(), nodes, CALLERS);
            run.report.besideLowest(stampede + "loads", "%.2f", results, Stampede.Result::loads);
            run.report.besideLowest(
                    stampede + "p99 beyond the load", "%.1f ms", results, Stampede.Result::p99MillisBeyondLoad);
            run.report.besideLowest(stampede + "commands sent", "%,.0f", results, Stampede.Result::commandsSent);
            run.report.besideLowest(
                    "Invalidation on " + nodes + " nodes, beside one DEL",
                    "%.3f ms",
                    Invalidation.measure(run, contenders(), nodes),
                    Invalidation.Result::medianMillis);
        }
    }
}
