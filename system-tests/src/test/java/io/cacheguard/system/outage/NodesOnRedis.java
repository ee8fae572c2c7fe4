package io.cacheguard.system.outage;

import io.cacheguard.adapters.redis.RedisStore;
import io.cacheguard.application.CacheDefinition;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.system.Patience;
import io.cacheguard.testkit.server.RedisServer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.TestInstance;

/** Nodes in this JVM that cache an {@link ItemTable} on one Redis, with its SET NX lock. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class NodesOnRedis {

    /** Matches the Redis keys of the items' entries. */
    static final String ENTRIES = "cacheguard:test:*items*}";

    @AutoClose
    final RedisServer redis = RedisServer.start();

    @AutoClose
    final ItemTable table = new ItemTable();

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    /** One node, its cache of items' versions, and how many events of each type it has seen. */
    record Node(CacheGuards guards, CacheGuard<Long, Long> items, Map<Class<?>, Integer> events) {

        long read(long id) {
            return items.get(id).orElseThrow(() -> new AssertionError("Item " + id + " was refused"));
        }

        Source source(long id) {
            return items.answer(id).source();
        }

        int count(Class<? extends CacheEvent> type) {
            return events.getOrDefault(type, 0);
        }

        void awaitCopy(long id) {
            Patience.soon().until(() -> source(id) == Source.NEAR);
        }
    }

    @AfterEach
    final void closeNodesAndEmptyServers() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
        table.empty();
        redis.command("FLUSHALL");
    }

    /** Returns an id from 1 to the last. */
    static long anyId(long last) {
        return ThreadLocalRandom.current().nextLong(last) + 1;
    }

    final Loader<Long, Long> loader(String caller, Duration takes) {
        return table.loader(() -> caller, takes);
    }

    final Node node(Loader<Long, Long> loader, UnaryOperator<CacheDefinition<Long, Long>> cacheSettings) {
        return node(loader, builder -> builder, cacheSettings);
    }

    /** Starts a node, and waits until it is connected. */
    final Node node(
            Loader<Long, Long> loader,
            UnaryOperator<CacheGuards.Builder> nodeSettings,
            UnaryOperator<CacheDefinition<Long, Long>> cacheSettings) {
        Map<Class<?>, Integer> events = new ConcurrentHashMap<>();
        RedisStore store = closedAfterTest(RedisStore.connect("redis://127.0.0.1:" + redis.port(), "test"));
        LockProvider locks = closedAfterTest(store.setNxLocks(LockProvider.DEFAULT_HOLD_TIME));
        CacheGuards guards = closedAfterTest(nodeSettings
                .apply(CacheGuards.builder(store, locks))
                .listener(event -> events.merge(event.getClass(), 1, Integer::sum))
                .build());
        CacheGuard<UUID, String> probes =
                guards.define("probes", UUID.class, String.class).build(key -> Optional.of("probe"));
        UUID probe = UUID.randomUUID();
        Patience.soon().until(() -> probes.answer(probe).source() == Source.NEAR);
        events.clear();
        CacheGuard<Long, Long> items = cacheSettings
                .apply(guards.define("items", Long.class, Long.class))
                .build(loader);
        return new Node(guards, items, events);
    }

    final <T extends AutoCloseable> T closedAfterTest(T resource) {
        opened.push(resource);
        return resource;
    }
}
