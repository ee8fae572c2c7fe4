package io.cacheguard.application;

import io.cacheguard.domain.transaction.Snapshot;
import java.util.OptionalLong;

/**
 * How old the data may be that a caller's loads get.
 *
 * @param current whether they get whatever is committed when they run
 * @param begun the local time that they are at least as new as, if anybody knows
 */
record DataAge(boolean current, OptionalLong begun, boolean holdsConnection) {

    static final DataAge UNKNOWN = new DataAge(false, OptionalLong.empty(), true);

    /** The time must have been read before the snapshot was asked for. */
    static DataAge of(Snapshot snapshot, long now) {
        return snapshot.age()
                .map(age -> new DataAge(age.isZero(), OptionalLong.of(now - age.toNanos()), snapshot.holdsConnection()))
                .orElseGet(() -> new DataAge(false, OptionalLong.empty(), snapshot.holdsConnection()));
    }
}
