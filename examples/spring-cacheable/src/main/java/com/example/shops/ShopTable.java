package com.example.shops;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.springframework.stereotype.Component;

/** Stands in for a slow database. */
@Component
class ShopTable {

    private static final Duration QUERY_TIME = Duration.ofMillis(200);

    private final Map<Long, Shop> rows = new ConcurrentHashMap<>(Map.of(42L, new Shop(42, "Tea house")));
    private final AtomicInteger queries = new AtomicInteger();

    Optional<Shop> findById(long id) {
        queries.incrementAndGet();
        LockSupport.parkNanos(QUERY_TIME.toNanos());
        return Optional.ofNullable(rows.get(id));
    }

    void save(Shop shop) {
        rows.put(shop.id(), shop);
    }

    int queries() {
        return queries.get();
    }
}
