package io.cacheguard.application;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.domain.CacheGuard;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class ExpiryTest {

    private static final Duration TTL = Duration.ofSeconds(100);

    @AutoClose
    private final LocalNode node = new LocalNode();

    @Test
    void aValueIsCachedForItsTtlHoweverOftenItIsRead() {
        assertCachedFor(TTL, shops().ttl(TTL).absentTtl(Duration.ofSeconds(5)), 1);
    }

    @Test
    void anAbsenceIsCachedForItsOwnTtl() {
        assertCachedFor(Duration.ofSeconds(5), shops().ttl(TTL).absentTtl(Duration.ofSeconds(5)), -1);
    }

    @Test
    void anAbsenceIsNeverCachedForLongerThanAValue() {
        assertCachedFor(TTL, shops().ttl(TTL).absentTtl(Duration.ofDays(1)), -1);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, -1})
    void theDefaultJitterSpreadsExpiryOverTheLastTenthOfTheTtl(long sign) {
        CacheGuard<Long, String> shops = shops().ttl(TTL).absentTtl(TTL).build(node::load);
        List<Long> ids =
                LongStream.rangeClosed(1, 2000).mapToObj(id -> sign * id).toList();
        shops.getAll(ids);

        assertThat(loadsAfter(Duration.ofSeconds(90), shops, ids)).isZero();
        List<Integer> perSecond = Stream.generate(() -> loadsAfter(Duration.ofSeconds(1), shops, ids))
                .limit(10)
                .toList();

        // 200 are expected in each second, and 100 is over seven standard deviations.
        assertThat(perSecond).allSatisfy(loads -> assertThat(loads).isBetween(100, 300));
        assertThat(perSecond.stream().mapToInt(loads -> loads).sum()).isEqualTo(ids.size());
    }

    private void assertCachedFor(Duration ttl, CacheDefinition<Long, String> definition, long id) {
        CacheGuard<Long, String> shops = definition.jitter(0).build(node::load);
        shops.get(id);

        assertThat(loadsAfter(ttl.minusMillis(1), shops, List.of(id))).isZero();
        assertThat(loadsAfter(Duration.ofMillis(1), shops, List.of(id))).isOne();
    }

    private int loadsAfter(Duration time, CacheGuard<Long, String> shops, List<Long> ids) {
        node.loads.clear();
        node.clock.advance(time);
        shops.getAll(ids);
        return node.loads.size();
    }

    /** These tests read in the last millisecond of a TTL, which would otherwise bring an early refresh. */
    private CacheDefinition<Long, String> shops() {
        return node.shops().earlyRefresh(false);
    }
}
