package io.cacheguard.domain.store;

import io.cacheguard.domain.CacheKey;
import java.time.Duration;
import java.util.Optional;

/**
 * A request for a key's ticket.
 *
 * @param lifetime how long the ticket lasts at least from now on, whether it is new or not
 * @param replacing whether the ticket is wanted even if the key has bytes
 * @param headStart what the ticket is to carry, if this claim makes it
 */
public record Claim(CacheKey key, Duration lifetime, boolean replacing, Optional<HeadStart> headStart) {

    public Claim(CacheKey key, Duration lifetime, boolean replacing) {
        this(key, lifetime, replacing, Optional.empty());
    }
}
