package io.cacheguard.domain.roster;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * What a writer learns from its announcement.
 *
 * @param members those who held a lease at that moment
 * @param rosterAge how long ago the roster began; empty if there can have been none before it, whose leases may last
 */
public record Announced(Announcement announcement, List<Member> members, Optional<Duration> rosterAge) {}
