package io.cacheguard.domain.roster;

import io.cacheguard.domain.CacheKey;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** Does a write's three steps as one, for a roster that is on the same server as all entries. */
@FunctionalInterface
public interface Invalidator {

    /** What the steps would have given one by one. */
    record Result(List<Marking> markings, Announced announced) {}

    /** Marks the notice's hashes, revokes the keys that they stand for, and announces the notice, atomically. */
    CompletionStage<Result> invalidate(List<CacheKey> keys, Notice notice);
}
