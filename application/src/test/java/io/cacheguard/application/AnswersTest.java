package io.cacheguard.application;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.store.Claim;
import io.cacheguard.domain.store.Claimed;
import io.cacheguard.domain.store.Fill;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class AnswersTest {

    @AutoClose
    private final LocalNode node = new LocalNode();

    private final CacheGuard<Long, String> shops = node.shops().build(node::load);

    @Test
    void onlyTheFirstAnswerComesFromTheOrigin() {
        assertThat(shops.answer(1L)).isEqualTo(new Answer<>(Optional.of("shop 1"), Source.ORIGIN));
        assertThat(shops.answer(-1L)).isEqualTo(new Answer<>(Optional.empty(), Source.ORIGIN));

        assertThat(List.of(shops.answer(1L).source(), shops.answer(-1L).source()))
                .doesNotContain(Source.ORIGIN);
        assertThat(node.loads).containsExactly(1L, -1L);
    }

    @Test
    void aCallsOwnLoaderRunsOnlyOnAMissAndFillsTheCache() {
        assertThat(shops.get(1L, id -> Optional.of("first"))).contains("first");

        assertThat(shops.get(1L, id -> Optional.of("second"))).contains("first");
        assertThat(shops.get(1L)).contains("first");
        assertThat(shops.get(2L)).contains("shop 2");
        assertThat(node.loads).containsExactly(2L);
    }

    @Test
    void aBatchKeepsItsOrderLeavesOutTheAbsentAndLoadsEachMissOnce() {
        shops.get(2L);

        assertThat(shops.getAll(List.of(3L, -1L, 2L, 3L, 1L)))
                .containsExactly(Map.entry(3L, "shop 3"), Map.entry(2L, "shop 2"), Map.entry(1L, "shop 1"));
        assertThat(node.loads).containsExactlyInAnyOrder(2L, 3L, -1L, 1L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"x", "\"shop 9\"", "\1 starts like an entry, and is longer than any header would be"})
    void garbageInTheStoreIsAMissAndIsReplaced(String garbage) {
        CacheKey key = new CacheKey("shops", "1");
        Claimed claimed = node.store
                .claim(List.of(new Claim(key, Duration.ofMinutes(1), true)))
                .toCompletableFuture()
                .join()
                .get(0);
        node.store.fill(
                List.of(new Fill(key, claimed.ticket().orElseThrow(), garbage.getBytes(UTF_8), Duration.ofDays(1))));
        assertThat(stored(key)).isEqualTo(garbage);

        assertThat(shops.answer(1L)).isEqualTo(new Answer<>(Optional.of("shop 1"), Source.ORIGIN));

        assertThat(stored(key)).endsWith("shop 1");
        assertThat(shops.get(1L)).contains("shop 1");
        assertThat(node.loads).containsExactly(1L);
    }

    private String stored(CacheKey key) {
        return new String(
                node.store
                        .read(List.of(key))
                        .toCompletableFuture()
                        .join()
                        .get(0)
                        .orElseThrow(),
                UTF_8);
    }
}
