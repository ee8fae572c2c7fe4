package io.cacheguard.domain.store;

import java.util.Optional;

/**
 * What a {@link Claim} found.
 *
 * @param bytes the key's bytes, if it has any
 * @param ticket the key's ticket; empty only if it has bytes and the claim was not replacing
 * @param ahead the holder of the ticket's {@link HeadStart}, while that lasts
 */
public record Claimed(Optional<byte[]> bytes, Optional<Ticket> ticket, Optional<String> ahead) {

    public Claimed(Optional<byte[]> bytes, Optional<Ticket> ticket) {
        this(bytes, ticket, Optional.empty());
    }
}
