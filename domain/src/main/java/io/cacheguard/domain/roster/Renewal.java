package io.cacheguard.domain.roster;

import java.util.List;
import java.util.Map;

/**
 * The roster at one moment.
 *
 * @param head the last announcement
 * @param time the moment
 * @param missed all announcements after the node's position; none if the log does not reach back to it
 * @param epochs the epochs of the caches that have been cleared
 * @param members those who hold a lease, after this renewal
 */
public record Renewal(
        Position head, long time, List<Announcement> missed, Map<String, Long> epochs, List<Member> members) {}
