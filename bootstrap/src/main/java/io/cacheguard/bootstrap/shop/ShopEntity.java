package io.cacheguard.bootstrap.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import org.jspecify.annotations.Nullable;

/** A row of the table. The fields are public for MapStruct; the class is not, so they stay within this package. */
@Entity
@Table(name = "shop")
class ShopEntity {

    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    public @Nullable Long id;

    public String name = "";
    public @Nullable String address;
    public long avgPrice;
    public @Nullable Double score;
}
