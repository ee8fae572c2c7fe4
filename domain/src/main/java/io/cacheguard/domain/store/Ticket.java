package io.cacheguard.domain.store;

/**
 * The right to fill one key. A store never makes the same ticket twice, for any key, even when a claim is replayed.
 *
 * @param id ASCII letters, digits and hyphens
 */
public record Ticket(String id) {}
