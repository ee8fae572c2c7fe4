package io.cacheguard.spring;

/**
 * Whether one of Spring's caches is guarded.
 *
 * @param reason why the cache is left to Spring, if it is
 */
public record CacheVerdict(String cache, boolean guarded, String reason) {}
