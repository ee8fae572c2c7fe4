package io.cacheguard.benchmarks;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.FormatMethod;
import io.cacheguard.benchmarks.contender.Contender;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Prints each section as it is measured, and at the end the tables to which the rows have added lines. */
final class Report {

    private final PrintStream out;
    private final List<List<String>> comparisons = new ArrayList<>();
    private final List<List<String>> verdicts = new ArrayList<>();

    Report(PrintStream out) {
        this.out = out;
    }

    void section(String title, String method, Table<?> table) {
        section(title, method, table.headings(), table.lines());
        table.verdicts().forEach(this::verdict);
    }

    void section(String title, String method, List<String> headings, List<List<String>> lines) {
        if (!lines.isEmpty()) {
            out.printf("%n### %s%n%n%s%n%n", title, method.strip());
            out.println(markdown(headings));
            out.println("|---|" + "--:|".repeat(headings.size() - 1));
            lines.forEach(line -> out.println(markdown(line)));
        }
    }

    void verdict(List<String> line) {
        verdicts.add(line);
    }

    /** Puts CacheGuard's figure beside the highest of a peer. */
    <R> void besideHighest(String work, String format, Map<Contender, R> results, ToDoubleFunction<R> figure) {
        beside(work, format, Maps.transformValues(results, figure::applyAsDouble), Comparator.naturalOrder());
    }

    /** Puts CacheGuard's figure beside the lowest of a peer. */
    <R> void besideLowest(String work, String format, Map<Contender, R> results, ToDoubleFunction<R> figure) {
        beside(work, format, Maps.transformValues(results, figure::applyAsDouble), Comparator.reverseOrder());
    }

    void finish() {
        section(
                "Other inputs",
                "Unless a line says otherwise: one node, 10,000 numbers as keys, and the median of interleaved rounds.",
                List.of("Work", "CacheGuard", "Best peer", "Which is", "Ratio"),
                comparisons);
        section(
                "Summary",
                "The best peer is the best of those that ran.",
                List.of("Work", "Measured", "Aim", "Met"),
                verdicts);
    }

    @FormatMethod
    static String format(String format, Object... figures) {
        return String.format(Locale.ROOT, format, figures);
    }

    private void beside(String work, String format, Map<Contender, Double> figures, Comparator<Double> better) {
        Optional<Double> ours = Maps.filterKeys(figures, Contender::isCacheGuard).values().stream()
                .findAny();
        Optional<Map.Entry<Contender, Double>> best =
                Maps.filterKeys(figures, Contender::isPeer).entrySet().stream().max(Map.Entry.comparingByValue(better));
        List<String> line = List.of(
                work,
                ours.map(figure -> String.format(Locale.ROOT, format, figure)).orElse(""),
                best.map(peer -> String.format(Locale.ROOT, format, peer.getValue()))
                        .orElse(""),
                best.map(peer -> peer.getKey().title()).orElse(""),
                ours.flatMap(figure -> best.map(peer -> format("%.2f", figure / peer.getValue())))
                        .orElse(""));
        System.err.println(markdown(line));
        comparisons.add(line);
    }

    private static String markdown(List<String> cells) {
        return cells.stream().collect(Collectors.joining(" | ", "| ", " |"));
    }
}
