package io.cacheguard.domain.store;

import io.cacheguard.domain.CacheKey;
import java.time.Duration;

/**
 * The result of a load, on its way into the store.
 *
 * @param ticket the ticket that was claimed before the load began
 * @param ttl how long the bytes stay; at least a millisecond
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
public record Fill(CacheKey key, Ticket ticket, byte[] bytes, Duration ttl) {}
