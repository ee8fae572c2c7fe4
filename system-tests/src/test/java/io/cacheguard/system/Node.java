package io.cacheguard.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.application.CacheDefinition;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.Answer;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.event.CacheEvent;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.UnaryOperator;

/** One node in this JVM, with one cache of rows. */
final class Node implements AutoCloseable {

    private static final String PROBES = "probes";

    private final Queue<CacheEvent> events = new ConcurrentLinkedQueue<>();
    private final Adapters adapters;
    private final CacheGuards guards;
    private final CacheGuard<String, String> rows;
    private final CacheGuard<UUID, String> probes;

    Node(
            Adapters adapters,
            Loader<String, String> loader,
            UnaryOperator<CacheGuards.Builder> nodeSettings,
            UnaryOperator<CacheDefinition<String, String>> cacheSettings) {
        this.adapters = adapters;
        this.guards = nodeSettings
                .apply(CacheGuards.builder(adapters.store(), adapters.locks()).listener(events::add))
                .build();
        this.rows = cacheSettings
                .apply(guards.define("rows", String.class, String.class))
                .build(loader);
        this.probes = guards.define(PROBES, UUID.class, String.class).build(key -> Optional.of("probe"));
    }

    CacheGuard<String, String> rows() {
        return rows;
    }

    String read(String key) {
        return rows.get(key).orElseThrow();
    }

    /** Reads the key, and fails unless the row came out of the cache. */
    String readCached(String key) {
        Answer<String> answer = rows.answer(key);
        assertThat(answer.source()).as("the source of '%.20s'", key).isNotEqualTo(Source.ORIGIN);
        return answer.value().orElseThrow();
    }

    void awaitEvent(Class<? extends CacheEvent> type) {
        Patience.soon().alias(type.getSimpleName()).until(() -> events.stream().anyMatch(type::isInstance));
    }

    /**
     * Waits until the calls wait for a load, and not just for a backend. Backends answer in order, so a wait that has
     * outlasted the whole of a later miss is not for them.
     */
    void awaitWaitingForLoad(List<? extends Call<?>> calls) {
        Patience.soon().until(() -> {
            List<Optional<Object>> before = Call.blockers(calls);
            probes.get(UUID.randomUUID());
            return before.stream().allMatch(Optional::isPresent) && before.equals(Call.blockers(calls));
        });
    }

    /** Waits until what this node loads reaches the store. */
    void awaitCaching() {
        events.clear();
        Patience.soon().until(() -> {
            probes.get(UUID.randomUUID());
            return events.contains(new CacheEvent.Filled(PROBES));
        });
    }

    @Override
    public void close() {
        guards.close();
        adapters.closing().run();
    }
}
