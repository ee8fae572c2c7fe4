package com.example.shops;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.testkit.FakeClock;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Import;

// snippet: fake-clock
@SpringBootTest(properties = "cacheguard.store=local")
@Import(FakeClock.class)
final class ShopsExpiryTest {

    @Test
    void aShopIsReadAgainOnceItHasExpired(
            @Autowired Shops shops, @Autowired ShopTable table, @Autowired FakeClock clock) {
        shops.find(42);
        clock.advance(Duration.ofMinutes(8));
        shops.find(42);
        assertThat(table.queries()).isEqualTo(1);

        clock.advance(Duration.ofMinutes(3));
        shops.find(42);
        assertThat(table.queries()).isEqualTo(2);
    }
}
// end snippet
