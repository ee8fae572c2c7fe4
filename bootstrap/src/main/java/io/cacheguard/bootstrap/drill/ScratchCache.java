package io.cacheguard.bootstrap.drill;

import java.util.List;
import java.util.Map;

/** A cache of the {@link SlowOrigin}'s rows, as an application on several nodes would use it. */
interface ScratchCache extends AutoCloseable {
    int NODES = 2;

    /** Returns the version of each row that exists, and loads those that it misses in one query. */
    Map<Long, Long> read(int node, List<Long> ids);

    void invalidate(long id);

    @Override
    default void close() {}
}
