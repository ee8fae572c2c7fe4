package io.cacheguard.benchmarks.contender;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/** A shop behind a field that can be changed, so that every caller must get a copy of its own. */
final class MutableShop {

    @JsonProperty
    private @Nullable Shop shop;

    static MutableShop of(Shop shop) {
        MutableShop mutable = new MutableShop();
        mutable.shop = shop;
        return mutable;
    }

    Shop shop() {
        return requireNonNull(shop);
    }
}
