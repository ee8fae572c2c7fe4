package com.example.shop;

import io.cacheguard.application.CacheGuards;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;

/** Beans that use the guards in code. They are outside the starter's packages, whose use of the guards does not count. */
public final class Shop {

    public static class Prices {
        @Autowired
        CacheGuards guards;
    }

    public static final class InheritedPrices extends Prices {}

    public static final class DeclaredPrices {
        @Bean
        Prices prices() {
            return new Prices();
        }
    }

    private Shop() {}
}
