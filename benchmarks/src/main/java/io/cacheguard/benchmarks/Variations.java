package io.cacheguard.benchmarks;

import io.cacheguard.benchmarks.contender.Contender;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** A row of inputs that CacheGuard is not tuned to. Each gives one line, beside the best peer. */
record Variations(List<Variation> variations) implements Row {

    private static final int QUICK_SECONDS = 6;

    record Variation(
            String title, List<Contender> contenders, Supplier<Crowd> callers, Function<Options, Workload> workloads) {

        Variation(String title, List<Contender> contenders, int threads, Function<Options, Workload> workloads) {
            this(title + ", " + Crowd.describe(threads), contenders, () -> new Crowd(threads), workloads);
        }
    }

    Variations(Variation... variations) {
        this(List.of(variations));
    }

    @Override
    public List<Contender> contenders() {
        return variations.stream()
                .flatMap(variation -> variation.contenders().stream())
                .distinct()
                .toList();
    }

    @Override
    public void run(Run run) throws Exception {
        for (Variation variation : variations) {
            if (!run.options.among(variation.contenders()).isEmpty()) {
                measure(variation, run);
            }
        }
    }

    private static void measure(Variation variation, Run run) throws Exception {
        Workload workload = variation.workloads().apply(run.options);
        try (Lineup<Fleet> lineup = workload.ready(variation.title(), run, variation.contenders());
                Heat heat = new Heat(
                        variation.title(),
                        run,
                        workload,
                        lineup,
                        variation.callers().get(),
                        Rounds.sharing(QUICK_SECONDS, lineup.size(), run.pace))) {
            heat.warmUp();
            Map<Contender, Rate> rates = heat.measure();
            rates.forEach((contender, rate) -> System.err.printf(
                    "  %s: %,.0f/s, with %.4f origin calls each%n",
                    contender.title(), rate.median(), rate.originCalls()));
            run.report.besideHighest(variation.title(), "%,.0f/s", rates, Rate::median);
        }
    }
}
