package io.cacheguard.domain.roster;

import java.time.Duration;

/**
 * A node that holds a lease.
 *
 * @param lease what is left of it
 * @param applied how far the node had got at its last renewal
 */
public record Member(String node, Duration lease, Position applied) {}
