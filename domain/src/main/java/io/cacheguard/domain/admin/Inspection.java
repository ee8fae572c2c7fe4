package io.cacheguard.domain.admin;

import java.time.Duration;
import java.util.Optional;

/**
 * An entry in the store.
 *
 * @param key the key's exact text
 * @param value the beginning of the value as text; empty for a cached absence
 * @param bytes the entry's size
 * @param expiresIn negative if it is stale
 * @param loadTime how long its load took
 */
public record Inspection(String key, Optional<String> value, int bytes, Duration expiresIn, Duration loadTime) {}
