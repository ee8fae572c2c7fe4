package io.cacheguard.system.chaos;

import java.util.Optional;

/**
 * A fault as it happened. Times are microseconds of the run.
 *
 * @param ended when the nodes had recovered, or when the wait for that was given up
 * @param missing what was still missing then, if anything
 */
record Episode(Fault fault, String target, long began, long healed, long ended, Optional<String> missing) {

    @Override
    public String toString() {
        return "%d %d FAULT %s of %s, healed at %d, %s"
                .formatted(began, ended, fault, target, healed, missing.orElse("recovered"));
    }
}
