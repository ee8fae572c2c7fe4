package io.cacheguard.domain.admin;

import io.cacheguard.domain.CachePolicy;
import java.util.List;
import java.util.Optional;

/**
 * One cache on one node.
 *
 * @param switches what an operator has set
 * @param inForce the value of every switch, whether set or configured
 * @param warmable whether the cache has a loader of its own
 * @param nearCopies how many copies the node holds, some of which may be void
 * @param nearBytes an estimate of their heap
 * @param nearEvictions how many copies have had to make room so far
 * @param filter empty if the cache has no key filter
 * @param mismatches the last few keys for which the audit found an old value
 */
public record CacheStatus(
        CachePolicy policy,
        Switches switches,
        Switches inForce,
        boolean warmable,
        long nearCopies,
        long nearBytes,
        long nearEvictions,
        Optional<Filter> filter,
        List<String> mismatches) {

    /**
     * A key filter.
     *
     * @param ready whether it refuses keys; until then it lets all pass
     * @param building whether the origin's keys are being read
     * @param keys about how many it holds
     * @param capacity how many it can hold before it grows
     */
    public record Filter(boolean ready, boolean building, long keys, long capacity) {}
}
