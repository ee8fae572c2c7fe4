package io.cacheguard.domain.admin;

import io.cacheguard.domain.roster.Member;
import java.util.List;
import java.util.OptionalInt;

/**
 * What a node knows of itself and the others.
 *
 * @param node its name in the roster
 * @param trusted whether it may use the store and its copies just now
 * @param members those whose lease, as last seen, has not run out
 * @param outboxBacklog the rows at the last look, counted up to 1,000; empty if there is no outbox
 */
public record NodeStatus(String node, boolean trusted, List<Member> members, OptionalInt outboxBacklog) {}
