package io.cacheguard.system.chaos;

import io.cacheguard.system.LockKind;
import java.util.Locale;

/** The kinds of fault. {@link Saboteur} says what each does. */
enum Fault {
    NODE_KILL,
    NODE_FREEZE,
    REDIS_KILL,
    REDIS_FREEZE,
    ZOOKEEPER_KILL,
    ZOOKEEPER_FREEZE,
    ZOOKEEPER_BLACK_HOLE,
    BLACK_HOLE,
    SLOW_LINK,
    ONE_WAY_LINK,
    FLUSHALL,
    SCRIPT_FLUSH,
    EVICTION,
    OLD_SNAPSHOT,
    LAGGING_FAILOVER,
    RESHARDING,
    DATABASE_OUTAGE,
    DATABASE_ONE_WAY,
    DATABASE_STALL;

    boolean appliesTo(Topology topology, LockKind lock) {
        return switch (this) {
            case ZOOKEEPER_KILL, ZOOKEEPER_FREEZE, ZOOKEEPER_BLACK_HOLE -> lock == LockKind.ZOOKEEPER;
            // Elsewhere a node learns the servers' own addresses, and so goes round any proxy.
            case BLACK_HOLE, SLOW_LINK, ONE_WAY_LINK -> topology == Topology.STANDALONE;
            case LAGGING_FAILOVER -> topology != Topology.STANDALONE;
            case RESHARDING -> topology == Topology.CLUSTER;
            default -> true;
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
