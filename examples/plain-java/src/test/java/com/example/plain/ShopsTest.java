package com.example.plain;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.adapters.local.LocalLocks;
import io.cacheguard.adapters.local.LocalStore;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.testkit.FakeClock;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

final class ShopsTest {

    // snippet: fake-clock
    private final FakeClock clock = new FakeClock();
    private final LocalStore store = new LocalStore(LocalStore.DEFAULT_MAX_BYTES, clock);

    @AutoClose
    private final CacheGuards guards =
            CacheGuards.builder(store, new LocalLocks()).time(clock, clock).build();

    private final ShopTable table = new ShopTable();
    private final Shops shops = new Shops(guards, table);

    @Test
    void aShopIsReadAgainOnceItHasExpired() {
        shops.find(42);
        clock.advance(Duration.ofMinutes(8));
        shops.find(42);
        assertThat(table.queries()).isEqualTo(1);

        clock.advance(Duration.ofMinutes(3));
        shops.find(42);
        assertThat(table.queries()).isEqualTo(2);
    }
    // end snippet

    // snippet: two-nodes
    @Test
    void aSavedShopShowsOnEveryNode() {
        try (CacheGuards other =
                CacheGuards.builder(store, new LocalLocks()).time(clock, clock).build()) {
            Shops elsewhere = new Shops(other, table);
            assertThat(elsewhere.find(42)).contains(new Shop(42, "Tea house"));

            shops.save(new Shop(42, "Noodle bar"));
            assertThat(elsewhere.find(42)).contains(new Shop(42, "Noodle bar"));
        }
    }
    // end snippet
}
