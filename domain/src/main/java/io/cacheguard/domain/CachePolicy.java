package io.cacheguard.domain;

import java.time.Duration;

/**
 * How one cache keeps and loads its entries.
 *
 * @param ttl the longest that a value stays fresh
 * @param absentTtl the longest that an absence stays fresh; {@code ttl} caps it
 * @param jitter the largest share, from 0 to below 1, by which an entry's TTL is shortened at random
 * @param earlyRefresh whether one caller of a busy key reloads it shortly before it expires
 * @param maxAbsences the most absences that this node puts in the store during one {@code absentTtl}
 * @param loadLimit how long a load may keep others waiting; then one of them loads instead
 * @param maxWait the longest that a call waits for the loads of others
 * @param nearBytes about the most heap that this node's copies take; 0 for no copies
 * @param replicaLag how far the loader's data may be behind a commit
 * @param awaitAcknowledgements whether a write waits until the other nodes have dropped their copies
 * @param stale when stale values may be served
 */
public record CachePolicy(
        Duration ttl,
        Duration absentTtl,
        double jitter,
        boolean earlyRefresh,
        int maxAbsences,
        Duration loadLimit,
        Duration maxWait,
        long nearBytes,
        Duration replicaLag,
        boolean awaitAcknowledgements,
        StalePolicy stale) {

    /** The wait outlasts the load limit, so that those who wait for a hung load get to replace it. */
    public static final CachePolicy DEFAULT = new CachePolicy(
            /* ttl= */ Duration.ofMinutes(30),
            /* absentTtl= */ Duration.ofMinutes(1),
            /* jitter= */ 0.1,
            /* earlyRefresh= */ true,
            /* maxAbsences= */ 10_000,
            /* loadLimit= */ Duration.ofSeconds(30),
            /* maxWait= */ Duration.ofSeconds(45),
            /* nearBytes= */ 16L << 20,
            /* replicaLag= */ Duration.ZERO,
            /* awaitAcknowledgements= */ true,
            StalePolicy.NEVER);

    public CachePolicy {
        Settings.duration("ttl", ttl);
        Settings.duration("absentTtl", absentTtl);
        Settings.duration("loadLimit", loadLimit);
        Settings.duration("maxWait", maxWait);
        Settings.durationOrZero("replicaLag", replicaLag);
        Settings.atLeast("maxAbsences", maxAbsences, 1);
        Settings.atLeast("nearBytes", nearBytes, 0);
        if (!(jitter >= 0 && jitter < 1)) {
            throw new IllegalArgumentException("jitter must be at least 0 and below 1, but is " + jitter);
        }
    }
}
