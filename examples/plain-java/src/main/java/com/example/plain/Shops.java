package com.example.plain;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.CacheGuard;
import java.time.Duration;
import java.util.Optional;

/** Reads and writes shops through a guard. */
final class Shops {

    private final ShopTable table;
    private final CacheGuard<Long, Shop> shops;

    Shops(CacheGuards guards, ShopTable table) {
        this.table = table;
        // snippet: define
        shops = guards.define("shops", Long.class, Shop.class)
                .ttl(Duration.ofMinutes(10))
                .build(table::findById);
        // end snippet
    }

    // snippet: use
    Optional<Shop> find(long id) {
        return shops.get(id); // one load, however many callers and nodes miss together
    }

    void save(Shop shop) {
        table.save(shop);
        shops.invalidate(shop.id()); // once this returns, no node serves the earlier value
    }
    // end snippet
}
