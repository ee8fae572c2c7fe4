package io.cacheguard.domain.event;

/** Hears events on whatever thread causes them, so it must be quick and never block. What it throws breaks no call. */
@FunctionalInterface
public interface CacheListener {

    void on(CacheEvent event);
}
