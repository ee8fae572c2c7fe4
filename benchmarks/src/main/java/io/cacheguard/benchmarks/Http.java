package io.cacheguard.benchmarks;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.cacheguard.benchmarks.contender.Contender;
import java.time.Duration;
import java.util.List;

/** The shop service's cached {@code GET /shops/1}, beside the recipe and a constant reply on bare Spring MVC. */
final class Http implements Row {

    private record Round(double perSecond, Duration startUp) {}

    private record Result(Rate rate, Duration startUp) {
        static Result of(List<Round> rounds) {
            return new Result(
                    Rate.over(Lists.transform(rounds, round -> Rate.of(round.perSecond(), 0))),
                    rounds.get(0).startUp());
        }

        double median() {
            return rate.median();
        }
    }

    @Override
    public List<Contender> contenders() {
        return List.of(Contender.CACHEGUARD_DEFAULT, Contender.RECIPE, Contender.CONSTANT);
    }

    @Override
    public void run(Run run) throws Exception {
        List<Contender> contenders = run.options.among(contenders());
        // wrk's shortest round is a second.
        Rounds rounds = new Rounds(
                run.pace.pick(0, 30, 120) / contenders.size(), run.pace.pick(1, 3, 11), Duration.ofSeconds(1));
        System.err.println("HTTP: starting ...");
        try (Lineup<WebProcess> lineup = new Lineup<>(
                contenders, contender -> new WebProcess(contender, run.server.port()), WebProcess::close)) {
            Lineup.Turn<WebProcess, Round> turn =
                    process -> new Round(process.replies(rounds.length()), process.startUp);
            lineup.rounds("HTTP: warming up", rounds.warmUp(), turn);
            String title = "Cached `GET /shops/{id}`";
            Table<Result> table = new Table<>(
                            Maps.transformValues(lineup.rounds("HTTP: measuring", rounds.measured(), turn), Result::of))
                    .column("Replies per second", "%,.0f", Result::median)
                    .ratioTo(Contender.RECIPE, "the recipe", Result::median)
                    .aim(title, Contender.CACHEGUARD_DEFAULT, Aim.atLeast(2))
                    .column("Slowest round", "%,.0f", result -> result.rate().slowest())
                    .column("Fastest round", "%,.0f", result -> result.rate().fastest())
                    .column(
                            "Launch to first answer, s",
                            "%.1f",
                            result -> result.startUp().toMillis() / 1e3);
            run.report.section(title, Report.format("""
                    wrk with %d connections asks for one shop, and checks every body. Each contender has a process of its own:
                    CacheGuard is the shop service with the setnx profile, and the others are bare Spring MVC.
                    %s""", WebProcess.CONNECTIONS, rounds.method()), table);
        }
    }
}
