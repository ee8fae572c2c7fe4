package io.cacheguard.application;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import io.cacheguard.application.codec.FieldCodecs;
import io.cacheguard.domain.Answer;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.event.CacheEvent;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

final class LimitsTest {

    private static final int MAX_VALUE_BYTES = 8 << 20;

    @AutoClose
    private final LocalNode node = new LocalNode();

    @Test
    void aKeyPastTheLimitIsRefusedWithoutQuotingIt() {
        CacheGuard<String, Integer> lengths =
                node.guards.define("lengths", String.class, Integer.class).build(key -> Optional.of(key.length()));
        String longest = "k".repeat(CacheKey.MAX_LENGTH);

        assertThat(lengths.get(longest)).contains(CacheKey.MAX_LENGTH);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> lengths.get(longest + 'k'))
                .withMessageContainingAll("lengths", "" + CacheKey.MAX_LENGTH)
                .withMessageNotContaining("kk");
    }

    @Test
    void aNullKeyIsRefusedBeforeAnyLoad() {
        CacheGuard<Long, String> shops = node.shops().build(node::load);

        assertThatNullPointerException().isThrownBy(() -> shops.get(null)).withMessageContaining("key");
        assertThatNullPointerException()
                .isThrownBy(() -> shops.getAll(Arrays.asList(1L, null)))
                .withMessageContaining("key");
        assertThat(node.loads).isEmpty();
    }

    @Test
    void aValuePastTheLimitIsReturnedButNotCached() {
        int framing =
                new FieldCodecs().forType(String.class).encode("x".repeat(MAX_VALUE_BYTES)).length - MAX_VALUE_BYTES;
        CacheGuard<Long, String> texts =
                node.shops().build(bytes -> Optional.of("x".repeat(bytes.intValue() - framing)));
        texts.getAll(List.of((long) MAX_VALUE_BYTES, MAX_VALUE_BYTES + 1L));

        assertThat(texts.answer((long) MAX_VALUE_BYTES).source()).isNotEqualTo(Source.ORIGIN);
        Answer<String> tooLarge = texts.answer(MAX_VALUE_BYTES + 1L);
        assertThat(tooLarge.source()).isEqualTo(Source.ORIGIN);
        assertThat(tooLarge.value().map(String::length)).contains(MAX_VALUE_BYTES + 1 - framing);
        assertThat(node.events).hasAtLeastOneElementOfType(CacheEvent.ValueRefused.class);
    }

    @Test
    void aBatchPastTheLimitIsRefusedBeforeAnyLoad() {
        CacheGuard<Long, String> shops = node.shops().build(node::load);
        List<Long> ids = LongStream.rangeClosed(0, CacheGuard.MAX_BATCH).boxed().toList();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> shops.getAll(ids))
                .withMessageContainingAll("shops", "" + CacheGuard.MAX_BATCH);
        assertThat(node.loads).isEmpty();
        assertThat(shops.getAll(ids.subList(0, CacheGuard.MAX_BATCH))).hasSize(CacheGuard.MAX_BATCH);
    }
}
