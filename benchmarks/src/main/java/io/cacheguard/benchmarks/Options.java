package io.cacheguard.benchmarks;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.springframework.util.unit.DataSize;

/** The command line. */
record Options(List<Row> rows, boolean quick, int valueBytes) {

    static final ImmutableMap<String, Row> ROWS =
            ImmutableMap.of("stampede", new Stampede(), "redis-hit", new RedisHit());

    static final String USAGE = """
            Usage: scripts/bench [--quick] [--value-size=SIZE] [row...]

            Rows: %s (all of them, if none is named)
              --quick            fewer and shorter rounds
              --value-size=SIZE  from 100B to 1MB, such as 10kB; 200B if not given""".formatted(String.join(", ", ROWS.keySet()));

    private static final String VALUE_SIZE = "--value-size=";

    static Options parse(String... arguments) {
        Set<Row> rows = new LinkedHashSet<>();
        boolean quick = false;
        int valueBytes = 200;
        for (String given : arguments) {
            String argument = given.strip().toLowerCase(Locale.ROOT);
            Row row = ROWS.get(argument.replace(' ', '-'));
            if (row != null) {
                rows.add(row);
            } else if (argument.equals("--quick")) {
                quick = true;
            } else {
                checkArgument(argument.startsWith(VALUE_SIZE), "There is no row or option '%s'.", given);
                valueBytes = bytes(argument.substring(VALUE_SIZE.length()));
            }
        }
        return new Options(List.copyOf(rows.isEmpty() ? ROWS.values() : rows), quick, valueBytes);
    }

    private static int bytes(String size) {
        long bytes = DataSize.parse(size.toUpperCase(Locale.ROOT)).toBytes();
        checkArgument(bytes >= 100 && bytes <= 1 << 20, "--value-size must be from 100B to 1MB, but is '%s'.", size);
        return (int) bytes;
    }
}
