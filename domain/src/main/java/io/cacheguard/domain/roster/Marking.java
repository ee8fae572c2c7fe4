package io.cacheguard.domain.roster;

/** A mark before and after it was moved. */
public record Marking(long before, long after) {}
