package io.cacheguard.application;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.cacheguard.domain.BatchLoader;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.LoadFailedException;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.event.CacheEvent;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

final class ListenersTest {

    private static final Duration LOAD_TIME = Duration.ofMillis(20);

    @AutoClose
    private final LocalNode node = new LocalNode();

    @Test
    void aMissIsLoadedFilledAndAnswered() {
        node.shops()
                .build(id -> {
                    node.clock.advance(LOAD_TIME);
                    return node.load(id);
                })
                .get(1L);

        assertThat(node.events)
                .containsExactlyInAnyOrder(
                        new CacheEvent.Defined("shops"),
                        new CacheEvent.Loaded("shops", 1, LOAD_TIME),
                        new CacheEvent.Filled("shops"),
                        new CacheEvent.Answered("shops", Source.ORIGIN, false));
    }

    @Test
    void aCachedAbsenceIsOnlyAnswered() {
        CacheGuard<Long, String> shops = node.shops().build(node::load);
        shops.get(-1L);
        node.events.clear();

        Source source = shops.answer(-1L).source();

        assertThat(node.events).containsExactly(new CacheEvent.Answered("shops", source, true));
    }

    @Test
    void aBatchIsOneLoad() {
        BatchLoader<Long, String> none = ids -> Map.of();

        node.shops().build(none).getAll(List.of(1L, 2L, 3L));

        assertThat(node.events)
                .filteredOn(CacheEvent.Loaded.class::isInstance)
                .containsExactly(new CacheEvent.Loaded("shops", 3, Duration.ZERO));
    }

    @Test
    void aFailedLoadIsReportedWithItsCause() {
        Exception cause = new Exception("The origin is down");
        CacheGuard<Long, String> shops = node.shops().build(id -> {
            throw cause;
        });

        assertThatExceptionOfType(LoadFailedException.class)
                .isThrownBy(() -> shops.get(1L))
                .withCause(cause);
        assertThat(node.events)
                .containsExactly(
                        new CacheEvent.Defined("shops"), new CacheEvent.LoadFailed("shops", 1, Duration.ZERO, cause));
    }

    @Test
    void aListenerThatThrowsBreaksNeitherTheCallNorOtherListeners() {
        try (LocalNode troubled = new LocalNode(event -> {
            throw new IllegalStateException("A faulty listener");
        })) {
            CacheGuard<Long, String> shops = troubled.shops().build(troubled::load);

            assertThat(shops.get(1L)).contains("shop 1");
            assertThat(shops.get(1L)).contains("shop 1");

            assertThat(troubled.loads).containsExactly(1L);
            assertThat(troubled.events)
                    .filteredOn(CacheEvent.Answered.class::isInstance)
                    .hasSize(2);
        }
    }
}
