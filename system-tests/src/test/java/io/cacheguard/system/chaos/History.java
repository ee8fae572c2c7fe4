package io.cacheguard.system.chaos;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * All that a run has observed.
 *
 * @param commits those of one key are in the order in which they were committed
 * @param rows the value of each shop that is in the table at the end
 */
record History(
        List<Operation> operations,
        List<Commit> commits,
        Map<Long, Long> rows,
        List<Loads> loads,
        List<Episode> episodes) {

    /** Writes a line for each observation. It begins with its time, so {@code sort -n} puts the lines in order. */
    void writeTo(Path file) throws IOException {
        try (Writer out = Files.newBufferedWriter(file)) {
            for (List<?> observations : List.of(episodes, loads, commits, operations)) {
                for (Object observation : observations) {
                    out.append(observation.toString()).append('\n');
                }
            }
        }
    }
}
