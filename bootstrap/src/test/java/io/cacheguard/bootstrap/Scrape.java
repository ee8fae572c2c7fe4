package io.cacheguard.bootstrap;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The series of a Prometheus scrape, and a check of queries against them. */
final class Scrape {
    private static final Pattern SAMPLE = Pattern.compile("(?m)^(\\w+)(?:\\{(.*)})? (\\S+)$");
    private static final Pattern MATCHER = Pattern.compile("(\\w+)(=~|!~|!=|=)\"((?:[^\"\\\\]|\\\\.)*)\"");
    private static final Pattern GROUPING = Pattern.compile("\\b(?:by|without|on|ignoring) *\\(([^)]*)\\)");
    private static final Pattern RANGE = Pattern.compile("\\[[^]]*]");

    /** A name that is not a function's, with its matchers. */
    private static final Pattern SELECTOR = Pattern.compile("\\b([a-zA-Z_]\\w*+)(?! *\\()(?:\\{([^}]*)})?");

    /** Prometheus adds these to every series. */
    private static final Set<String> TARGET_LABELS = Set.of("job", "instance");

    private record Series(String metric, Map<String, String> labels, String value) {}

    private final List<Series> series;

    Scrape(String text) {
        series = SAMPLE.matcher(text)
                .results()
                .map(sample -> new Series(
                        sample.group(1),
                        all(MATCHER, sample.group(2))
                                .collect(Collectors.toMap(label -> label.group(1), label -> label.group(3))),
                        sample.group(3)))
                .toList();
    }

    double value(String metric, Map<String, String> labels) {
        return series.stream()
                .filter(one -> one.metric().equals(metric) && one.labels().equals(labels))
                .mapToDouble(one -> Double.parseDouble(one.value()))
                .findAny()
                .orElseThrow();
    }

    /** Returns the metrics, labels and label values that the query, or a text about its result, names in vain. */
    List<String> unknownIn(String query, Collection<String> labelsShown) {
        Set<String> labelsUsed = new HashSet<>(labelsShown);
        List<String> unknown = new ArrayList<>();
        all(GROUPING, query).forEach(grouping -> {
            List<String> kept = List.of(grouping.group(1).split(", *"));
            labelsUsed.addAll(kept);
            labelsShown.stream().filter(label -> !kept.contains(label)).forEach(unknown::add);
        });
        String selectors = RANGE.matcher(GROUPING.matcher(query).replaceAll("")).replaceAll("");
        all(SELECTOR, selectors).forEach(selector -> unknown.addAll(unknownIn(selector, labelsUsed)));
        return unknown.stream().distinct().toList();
    }

    private List<String> unknownIn(MatchResult selector, Set<String> labelsUsed) {
        List<Series> found = series.stream()
                .filter(one -> one.metric().equals(selector.group(1)))
                .toList();
        if (found.isEmpty()) {
            return List.of(selector.group(1));
        }
        Stream<String> labels = Stream.concat(
                        labelsUsed.stream(), all(MATCHER, selector.group(2)).map(matcher -> matcher.group(1)))
                .filter(label -> !TARGET_LABELS.contains(label))
                .filter(label -> found.stream().noneMatch(one -> one.labels().containsKey(label)));
        Stream<String> values = all(MATCHER, selector.group(2))
                .filter(matcher -> matcher.group(2).equals("="))
                .filter(matcher -> found.stream()
                        .noneMatch(one -> matcher.group(3).equals(one.labels().get(matcher.group(1)))))
                .map(matcher -> matcher.group(3));
        return Stream.concat(labels, values).toList();
    }

    private static Stream<MatchResult> all(Pattern pattern, String text) {
        return text == null ? Stream.empty() : pattern.matcher(text).results();
    }
}
