package io.cacheguard.application;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.roster.Marking;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A fill that has to wait for a commit.
 *
 * @param grant the ticket that it was loaded under, unless it is a put
 * @param wanted asked on the committing thread
 * @param action gets the marks that the commit has set; its stage may fail
 */
record LaterFill(
        CacheKey key,
        Entries.Payload payload,
        @Nullable Grant grant,
        BooleanSupplier wanted,
        Function<Map<Long, Marking>, CompletionStage<?>> action) {}
