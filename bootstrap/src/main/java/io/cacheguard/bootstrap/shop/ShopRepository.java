package io.cacheguard.bootstrap.shop;

import org.jspecify.annotations.Nullable;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.Query;
import org.springframework.data.repository.Repository;

/** Each write is one statement that counts its rows, so no rival can come between a check and a change. */
interface ShopRepository extends Repository<ShopEntity, Long> {

    ShopEntity save(ShopEntity entity);

    @Modifying
    @Query(
            "update ShopEntity set name = :name, address = :address, avgPrice = :avgPrice, score = :score where id = :id")
    int update(long id, String name, @Nullable String address, long avgPrice, @Nullable Double score);

    @Modifying
    @Query("delete from ShopEntity where id = :id")
    int delete(long id);
}
