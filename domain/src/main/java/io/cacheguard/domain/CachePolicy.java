package io.cacheguard.domain;

import java.time.Duration;

/**
 * How one cache keeps and loads its entries.
 *
 * @param ttl the longest that a value stays cached
 * @param absentTtl the longest that an absence stays cached; {@code ttl} caps it
 * @param jitter the largest share, from 0 to below 1, by which an entry's TTL is shortened at random
 * @param loadLimit how long a load may keep others waiting; then it loses its lock, and one of them loads
 * @param maxWait the longest that a call waits for the loads of others
 * @param nearBytes about the most heap that this node's copies take; 0 for no copies
 * @param replicaLag how far the loader's data may be behind a commit
 * @param awaitAcknowledgements whether a write waits until the other nodes have dropped their copies
 */
public record CachePolicy(
        Duration ttl,
        Duration absentTtl,
        double jitter,
        Duration loadLimit,
        Duration maxWait,
        long nearBytes,
        Duration replicaLag,
        boolean awaitAcknowledgements) {

    /** The wait outlasts the load limit, so that those who wait for a hung load get to replace it. */
    public static final CachePolicy DEFAULT = new CachePolicy(
            Duration.ofMinutes(30),
            Duration.ofMinutes(1),
            0.1,
            Duration.ofSeconds(30),
            Duration.ofSeconds(45),
            16L << 20,
            Duration.ZERO,
            true);

    public CachePolicy {
        Settings.duration("ttl", ttl);
        Settings.duration("absentTtl", absentTtl);
        Settings.duration("loadLimit", loadLimit);
        Settings.duration("maxWait", maxWait);
        if (!replicaLag.isZero()) {
            Settings.duration("replicaLag", replicaLag);
        }
        if (nearBytes < 0) {
            throw new IllegalArgumentException("nearBytes must not be negative, but is " + nearBytes);
        }
        if (!(jitter >= 0 && jitter < 1)) {
            throw new IllegalArgumentException("jitter must be at least 0 and below 1, but is " + jitter);
        }
    }
}
