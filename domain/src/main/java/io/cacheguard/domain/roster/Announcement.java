package io.cacheguard.domain.roster;

/**
 * A notice in the log.
 *
 * @param writer the node that waits for acknowledgements
 * @param epoch the cache's epoch from here on: the time of its last clear, or else the roster's id
 */
public record Announcement(Position position, String writer, Notice notice, long epoch) {}
