package io.cacheguard.benchmarks;

import io.cacheguard.benchmarks.contender.Contender;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table with a line for each contender, built column by column from their results. */
final class Table<R> {

    private final Map<Contender, R> results;
    private final List<String> headings = new ArrayList<>(List.of("Contender"));
    private final List<Function<R, String>> cells = new ArrayList<>();

    private final List<List<String>> verdicts = new ArrayList<>();

    /** Null after a ratio that had nobody to compare with. */
    private @Nullable ToDoubleFunction<R> lastColumn;

    Table(Map<Contender, R> results) {
        this.results = new EnumMap<>(results);
    }

    Table<R> column(String heading, String format, ToDoubleFunction<R> figure) {
        headings.add(heading);
        cells.add(result -> String.format(Locale.ROOT, format, figure.applyAsDouble(result)));
        lastColumn = figure;
        return this;
    }

    /** Holds one contender's figure in the column that was added last against an aim, if there are both. */
    Table<R> aim(String work, Contender contender, @Nullable Aim aim) {
        R result = results.get(contender);
        if (aim != null && result != null && lastColumn != null) {
            verdicts.add(aim.judge(work, lastColumn.applyAsDouble(result)));
        }
        return this;
    }

    /** Adds each figure's ratio to the highest among the peers. */
    Table<R> ratioToHighest(ToDoubleFunction<R> figure) {
        return ratio("best peer", figure, peers().mapToDouble(figure).max());
    }

    /** Adds each figure's ratio to the lowest among those peers that qualify. */
    Table<R> ratioToLowest(ToDoubleFunction<R> figure, Predicate<R> qualifies) {
        return ratio(
                "best peer",
                figure,
                peers().filter(qualifies).mapToDouble(figure).min());
    }

    /** Adds each figure's ratio to that of one contender, which the heading calls by the given name. */
    Table<R> ratioTo(Contender base, String name, ToDoubleFunction<R> figure) {
        return ratio(
                name,
                figure,
                Stream.ofNullable(results.get(base)).mapToDouble(figure).findAny());
    }

    List<String> headings() {
        return headings;
    }

    List<List<String>> lines() {
        return results.entrySet().stream()
                .map(result -> Stream.concat(
                                Stream.of(result.getKey().title()),
                                cells.stream().map(cell -> cell.apply(result.getValue())))
                        .toList())
                .toList();
    }

    List<List<String>> verdicts() {
        return verdicts;
    }

    /** Adds nothing if there is nobody to compare with. */
    private Table<R> ratio(String to, ToDoubleFunction<R> figure, OptionalDouble base) {
        lastColumn = null;
        return base.isEmpty()
                ? this
                : column("Ratio to " + to, "%.2f", result -> figure.applyAsDouble(result) / base.getAsDouble());
    }

    private Stream<R> peers() {
        return results.entrySet().stream()
                .filter(result -> result.getKey().isPeer())
                .map(Map.Entry::getValue);
    }
}
