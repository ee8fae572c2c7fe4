package io.cacheguard.system;

import java.util.Locale;

/** The locks that work across processes. */
public enum LockKind {
    SETNX,
    REDISSON,
    ZOOKEEPER;

    /** Returns the service's profile for this lock. */
    public String profile() {
        return name().toLowerCase(Locale.ROOT);
    }
}
