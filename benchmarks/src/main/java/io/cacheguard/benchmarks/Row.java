package io.cacheguard.benchmarks;

import io.cacheguard.testkit.server.RedisServer;

/** One kind of work that the contenders are timed on. To add one, name it in {@link Options#ROWS}. */
interface Row {

    /** Measures, on a Redis that is empty, and returns a section of Markdown. A wrong answer ends the run. */
    String run(RedisServer redis, Options options) throws Exception;
}
