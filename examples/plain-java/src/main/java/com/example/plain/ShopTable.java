package com.example.plain;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands in for a database. */
final class ShopTable {

    private final Map<Long, Shop> rows = new ConcurrentHashMap<>(Map.of(42L, new Shop(42, "Tea house")));
    private final AtomicInteger queries = new AtomicInteger();

    Optional<Shop> findById(long id) {
        queries.incrementAndGet();
        return Optional.ofNullable(rows.get(id));
    }

    void save(Shop shop) {
        rows.put(shop.id(), shop);
    }

    int queries() {
        return queries.get();
    }
}
