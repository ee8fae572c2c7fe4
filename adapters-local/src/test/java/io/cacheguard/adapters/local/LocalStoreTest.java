package io.cacheguard.adapters.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.time.Ticker;
import io.cacheguard.testkit.contract.CacheStoreContract;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LocalStoreTest extends CacheStoreContract {

    private final Map<String, LocalStore> processes = new HashMap<>();

    @Override
    protected CacheStore open(String namespace) {
        return processes.computeIfAbsent(namespace, _ -> new LocalStore());
    }

    @Test
    void itHoldsNoMoreBytesThanItsBound() {
        CacheStore store = closedAfterTest(new LocalStore(100_000, Ticker.system()));
        List<CacheKey> keys = IntStream.range(0, 1000)
                .mapToObj(i -> new CacheKey("shops", "k" + i))
                .toList();

        keys.forEach(key -> fill(store, key, ticket(store, key), "v".repeat(1000)));

        assertThat(keys.stream().filter(key -> read(store, key).isPresent()).count())
                .isBetween(50L, 100L);
    }
}
