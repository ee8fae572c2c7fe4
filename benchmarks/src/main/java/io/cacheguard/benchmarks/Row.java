package io.cacheguard.benchmarks;

import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.testkit.server.RedisServer;
import java.util.List;

/** One kind of work that the contenders are timed on. To add one, name it in {@link Options#ROWS}. */
interface Row {

    /** Returns those that take part, unless the options leave them out. */
    List<Contender> contenders();

    /** Measures, on a Redis that is empty, and returns a section of Markdown. A wrong answer ends the run. */
    String run(RedisServer redis, Options options) throws Exception;
}
