package io.cacheguard.domain.store;

import java.time.Duration;

/**
 * A note on a new ticket that its maker is loading the key. Making a ticket is a set-if-absent, so for this long it serves as
 * the lock, and a quick load needs no other.
 *
 * @param holder ASCII without white space
 */
public record HeadStart(String holder, Duration length) {}
