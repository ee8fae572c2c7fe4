package io.cacheguard.benchmarks;

import io.cacheguard.benchmarks.contender.Contender;
import java.util.List;

/** One kind of work that the contenders are measured on. To add one, name it in {@link Rows}. */
interface Row {

    /** Returns those that take part, unless the options leave them out. */
    List<Contender> contenders();

    /** Measures, and adds to the report. A wrong answer ends the row. */
    void run(Run run) throws Exception;
}
