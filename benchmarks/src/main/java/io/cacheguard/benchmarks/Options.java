package io.cacheguard.benchmarks;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.Shop;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.unit.DataSize;

/** The command line. */
record Options(List<Row> rows, Set<Contender> contenders, Pace pace, int valueBytes) {

    static final int VALUE_BYTES = 200;

    static final String USAGE = """
            Usage: [JAVA_OPTS=FLAGS] scripts/bench [--quick | --smoke] [--only=NAME,...] [--value-size=SIZE] [row...]

              --quick            fewer and shorter rounds, without spring-locking and cacheguard-mutable unless --only names them
              --smoke            just enough to show that a row works
              --only=NAME,...    only the contenders whose names begin so, such as cacheguard,redisson-local;
                                 they get the time of those that are left out
              --value-size=SIZE  from 100B to 1MB, such as 10kB; 200B if not given
              JAVA_OPTS          flags for this JVM and for those that it measures; with
                                 -XX:StartFlightRecording=filename=DIRECTORY, this one and JMH's leave recordings there

            The rows of 'tuned', which run if none is named, and their contenders:
            %s

            The rows of 'untuned':
            %s

            The row 'guide' counts the origin's load as protections are added.""".formatted(list(Rows.TUNED), list(Rows.UNTUNED));

    private static final String ONLY = "--only=";
    private static final String VALUE_SIZE = "--value-size=";

    /** They take long, and decide no aim. */
    private static final Set<Contender> NOT_QUICK = Set.of(Contender.SPRING_LOCKING, Contender.CACHEGUARD_MUTABLE);

    static Options parse(String... arguments) {
        Set<Row> rows = new LinkedHashSet<>();
        Set<Row> singledOut = new HashSet<>();
        Set<Contender> contenders = EnumSet.noneOf(Contender.class);
        Pace pace = Pace.FULL;
        int valueBytes = VALUE_BYTES;
        for (String given : arguments) {
            String argument = given.strip().toLowerCase(Locale.ROOT);
            Collection<Row> named = Rows.named(argument.replace(' ', '-'));
            if (!named.isEmpty()) {
                rows.addAll(named);
                singledOut.addAll(named.size() == 1 ? named : List.of());
            } else if (argument.equals("--quick")) {
                pace = Pace.QUICK;
            } else if (argument.equals("--smoke")) {
                pace = Pace.SMOKE;
            } else if (argument.startsWith(ONLY)) {
                Splitter.on(',')
                        .trimResults()
                        .split(argument.substring(ONLY.length()))
                        .forEach(name -> contenders.addAll(named(name)));
            } else {
                checkArgument(argument.startsWith(VALUE_SIZE), "There is no row or option '%s'.", given);
                valueBytes = bytes(argument.substring(VALUE_SIZE.length()));
            }
        }
        if (contenders.isEmpty()) {
            contenders.addAll(EnumSet.allOf(Contender.class));
            contenders.removeAll(pace == Pace.QUICK ? NOT_QUICK : Set.of());
        }
        List<Row> contested = (rows.isEmpty() ? Rows.TUNED.values() : rows)
                .stream()
                        .filter(row -> !Collections.disjoint(row.contenders(), contenders))
                        .toList();
        checkArgument(contested.containsAll(singledOut), "--only leaves a row that is named without a contender.");
        return new Options(contested, contenders, pace, valueBytes);
    }

    /** Returns those of the candidates that are to run. */
    List<Contender> among(List<Contender> candidates) {
        return candidates.stream().filter(contenders::contains).toList();
    }

    private static List<Contender> named(String name) {
        List<Contender> named = Stream.of(Contender.values())
                .filter(contender -> !name.isEmpty() && contender.id().startsWith(name))
                .toList();
        checkArgument(!named.isEmpty(), "There is no contender '%s'.", name);
        return named;
    }

    private static String list(Map<String, Row> rows) {
        return rows.entrySet().stream()
                .map(row -> "  %-16s %s"
                        .formatted(
                                row.getKey(),
                                String.join(", ", Lists.transform(row.getValue().contenders(), Contender::id))))
                .collect(Collectors.joining("\n"));
    }

    private static int bytes(String size) {
        long bytes = DataSize.parse(size.toUpperCase(Locale.ROOT)).toBytes();
        checkArgument(
                bytes >= 100 && bytes <= Shop.MAX_BYTES, "--value-size must be from 100B to 1MB, but is '%s'.", size);
        return (int) bytes;
    }
}
