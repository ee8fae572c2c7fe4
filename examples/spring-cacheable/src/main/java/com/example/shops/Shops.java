package com.example.shops;

import java.util.Optional;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.stereotype.Service;

@Service
public class Shops {

    private final ShopTable table;

    Shops(ShopTable table) {
        this.table = table;
    }

    // snippet: annotations
    @Cacheable("shops")
    public Optional<Shop> find(long id) {
        return table.findById(id);
    }

    @CacheEvict(cacheNames = "shops", key = "#shop.id")
    public void save(Shop shop) {
        table.save(shop);
    }
    // end snippet
}
