package io.cacheguard.bootstrap.shop;

import org.jspecify.annotations.Nullable;

/** What a writer decides about a shop: everything but its id. */
public record ShopDetails(
        String name,
        @Nullable String address,
        long avgPrice,
        @Nullable Double score) {}
