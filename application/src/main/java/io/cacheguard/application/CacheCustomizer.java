package io.cacheguard.application;

/** Adjusts caches from outside the code that defines them, as from a settings file. It sees every cache of its node. */
public interface CacheCustomizer {

    /** Runs before the defining code, which may replace what it sets. */
    default void defaults(CacheDefinition<?, ?> cache) {}

    /** Runs after the defining code. */
    default void overrides(CacheDefinition<?, ?> cache) {}
}
