package io.cacheguard.application;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.roster.Marking;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/**
 * A fill that has to wait for a commit.
 *
 * @param bytes how much memory it holds meanwhile
 * @param action gets the marks that the commit has set; its stage may fail
 */
record LaterFill(CacheKey key, int bytes, Function<Map<Long, Marking>, CompletionStage<?>> action) {}
