package com.example.plain;

import io.cacheguard.adapters.redis.RedisStore;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.lock.LockProvider;

/** Prints shop 42, through the Redis whose URL is the one argument. */
public final class Main {

    private Main() {}

    public static void main(String[] arguments) {
        if (arguments.length != 1) {
            throw new IllegalArgumentException("Expected one argument, such as redis://127.0.0.1:6379");
        }
        System.out.println(nameOfShop(42, arguments[0], new ShopTable()));
    }

    static String nameOfShop(long id, String redisUrl, ShopTable table) {
        // snippet: connect
        try (RedisStore store = RedisStore.connect(redisUrl, "my-app");
                LockProvider locks = store.setNxLocks();
                CacheGuards guards = CacheGuards.builder(store, locks).build()) {
            return new Shops(guards, table).find(id).map(Shop::name).orElse("no such shop");
        }
        // end snippet
    }
}
