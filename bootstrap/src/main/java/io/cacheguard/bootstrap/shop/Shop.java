package io.cacheguard.bootstrap.shop;

import org.jspecify.annotations.Nullable;

/** A shop as the cache holds it and callers read it. */
public record Shop(
        long id,
        String name,
        @Nullable String address,
        long avgPrice,
        @Nullable Double score) {}
