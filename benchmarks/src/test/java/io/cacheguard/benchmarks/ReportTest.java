package io.cacheguard.benchmarks;

import static io.cacheguard.benchmarks.contender.Contender.CACHEGUARD_DEFAULT;
import static io.cacheguard.benchmarks.contender.Contender.CAFFEINE;
import static io.cacheguard.benchmarks.contender.Contender.RECIPE;
import static io.cacheguard.benchmarks.contender.Contender.SPRING_DEFAULT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.benchmarks.contender.Contender;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class ReportTest {

    private static final Map<Contender, Double> RATES =
            Map.of(CACHEGUARD_DEFAULT, 199.9, RECIPE, 100.0, SPRING_DEFAULT, 50.0, CAFFEINE, 1000.0);

    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
    private final Report report = new Report(new PrintStream(printed, true, UTF_8));

    @Test
    void theSummaryHoldsEachRatioToTheBestPeerAgainstItsAimWithoutRoundingAMissAway() {
        report.section(
                "Hits",
                "",
                new Table<>(RATES)
                        .ratioToHighest(rate -> rate)
                        .aim("Twice", CACHEGUARD_DEFAULT, Aim.atLeast(2))
                        .aim("Once", CACHEGUARD_DEFAULT, Aim.atLeast(1))
                        .aim("Half", CACHEGUARD_DEFAULT, Aim.atMost(0.5)));

        assertThat(finished())
                .endsWith(
                        "| Twice | 1.99× | at least 2× | no |",
                        "| Once | 1.99× | at least 1× | yes |",
                        "| Half | 2× | at most 0.5× | no |");
    }

    @Test
    void withoutAPeerThereIsNoVerdict() {
        report.section(
                "Hits",
                "",
                new Table<>(Map.of(CACHEGUARD_DEFAULT, 5.0))
                        .column("Rate", "%.0f", rate -> rate)
                        .ratioToHighest(rate -> rate)
                        .aim("Twice", CACHEGUARD_DEFAULT, Aim.atLeast(2)));

        assertThat(finished()).endsWith("| CacheGuard | 5 |");
    }

    @Test
    void anotherInputStandsBesideThePeerThatDoesBestAtIt() {
        report.besideHighest("Rate", "%.0f", RATES, rate -> rate);
        report.besideLowest("Cost", "%.0f", RATES, rate -> rate);

        assertThat(finished())
                .endsWith(
                        "| Rate | 200 | 100 | The recipe on Lettuce | 2.00 |",
                        "| Cost | 200 | 50 | Spring RedisCacheManager | 4.00 |");
    }

    private List<String> finished() {
        report.finish();
        return printed.toString(UTF_8).lines().toList();
    }
}
