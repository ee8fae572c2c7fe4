package io.cacheguard.benchmarks;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import io.cacheguard.benchmarks.contender.Contender;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.unit.DataSize;

/** The command line. */
record Options(List<Row> rows, Set<Contender> contenders, Pace pace, int valueBytes) {

    static final ImmutableMap<String, Row> ROWS = ImmutableMap.of(
            "near-hit", new NearHit(),
            "redis-hit", new RedisHit(),
            "stampede", new Stampede(),
            "invalidation", new Invalidation());

    static final String USAGE = """
            Usage: [JAVA_OPTS=FLAGS] scripts/bench [--quick | --smoke] [--only=NAME,...] [--value-size=SIZE] [row...]

              --quick            fewer and shorter rounds
              --smoke            just enough to show that a row works
              --only=NAME,...    only the contenders whose names begin so, such as cacheguard,redisson-local
              --value-size=SIZE  from 100B to 1MB, such as 10kB; 200B if not given
              JAVA_OPTS          flags for this JVM and for those that near-hit starts; with
                                 -XX:StartFlightRecording=filename=DIRECTORY, each leaves a recording there

            Rows (all of them, if none is named) and their contenders:
            """
            + ROWS.entrySet().stream()
                    .map(row -> "  %-13s %s".formatted(row.getKey(), ids(row.getValue())))
                    .collect(Collectors.joining("\n"));

    private static final String ONLY = "--only=";
    private static final String VALUE_SIZE = "--value-size=";

    static Options parse(String... arguments) {
        Set<Row> rows = new LinkedHashSet<>();
        Set<Contender> only = EnumSet.noneOf(Contender.class);
        Pace pace = Pace.FULL;
        int valueBytes = 200;
        for (String given : arguments) {
            String argument = given.strip().toLowerCase(Locale.ROOT);
            Row row = ROWS.get(argument.replace(' ', '-'));
            if (row != null) {
                rows.add(row);
            } else if (argument.equals("--quick")) {
                pace = Pace.QUICK;
            } else if (argument.equals("--smoke")) {
                pace = Pace.SMOKE;
            } else if (argument.startsWith(ONLY)) {
                Splitter.on(',')
                        .trimResults()
                        .split(argument.substring(ONLY.length()))
                        .forEach(name -> only.addAll(named(name)));
            } else {
                checkArgument(argument.startsWith(VALUE_SIZE), "There is no row or option '%s'.", given);
                valueBytes = bytes(argument.substring(VALUE_SIZE.length()));
            }
        }
        Set<Contender> contenders = only.isEmpty() ? EnumSet.allOf(Contender.class) : only;
        List<Row> contested = (rows.isEmpty() ? ROWS.values() : rows)
                .stream()
                        .filter(row -> !Collections.disjoint(row.contenders(), contenders))
                        .toList();
        checkArgument(contested.size() >= rows.size(), "--only leaves a row that is named without a contender.");
        return new Options(contested, contenders, pace, valueBytes);
    }

    /** Returns those of the row's contenders that are to run. */
    List<Contender> contendersOf(Row row) {
        return row.contenders().stream().filter(contenders::contains).toList();
    }

    private static List<Contender> named(String name) {
        List<Contender> named = Stream.of(Contender.values())
                .filter(contender -> !name.isEmpty() && contender.id().startsWith(name))
                .toList();
        checkArgument(!named.isEmpty(), "There is no contender '%s'.", name);
        return named;
    }

    private static String ids(Row row) {
        return row.contenders().stream().map(Contender::id).collect(Collectors.joining(", "));
    }

    private static int bytes(String size) {
        long bytes = DataSize.parse(size.toUpperCase(Locale.ROOT)).toBytes();
        checkArgument(bytes >= 100 && bytes <= 1 << 20, "--value-size must be from 100B to 1MB, but is '%s'.", size);
        return (int) bytes;
    }
}
