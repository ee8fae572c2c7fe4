package io.cacheguard.bootstrap.drill;

import io.cacheguard.application.CacheDefinition;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.application.OriginLimit;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.store.CacheStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Guards on nodes of their own, so that the service's listeners and metrics see nothing of them. Their settings are the
 * defaults, but for the drill's TTL and key filter, and an origin limit that shares out the origin's connections.
 */
final class GuardedNodes implements ScratchCache {

    private final List<CacheGuards> nodes = new ArrayList<>();
    private final List<CacheGuard<Long, Long>> guards = new ArrayList<>();

    private GuardedNodes() {}

    /** Returns once every node is as ready as one that has been running for a while. */
    static GuardedNodes start(CacheStore store, LockProvider locks, String name, Drill drill, SlowOrigin origin) {
        GuardedNodes cache = new GuardedNodes();
        try {
            for (int node = 0; node < NODES; node++) {
                cache.addNode(CacheGuards.builder(store, locks), name, drill, origin);
            }
            return cache;
        } catch (RuntimeException failure) {
            cache.close();
            throw failure;
        }
    }

    @Override
    public Map<Long, Long> read(int node, List<Long> ids) {
        return guards.get(node).getAll(ids);
    }

    @Override
    public void invalidate(long id) {
        guards.get(0).invalidate(id);
    }

    @Override
    public void close() {
        nodes.forEach(CacheGuards::close);
    }

    private void addNode(CacheGuards.Builder builder, String name, Drill drill, SlowOrigin origin) {
        CompletableFuture<Void> filterBuilt = new CompletableFuture<>();
        CacheGuards node = builder.listener(event -> {
                    if (event instanceof CacheEvent.FilterBuilt) {
                        filterBuilt.complete(null);
                    }
                })
                .build();
        nodes.add(node);
        // The first read of a node waits for its lease and loads classes.
        node.define(name + "-warm-up", Integer.class, Integer.class)
                .ttl(drill.ttl())
                .build(Optional::of)
                .get(nodes.size());

        CacheDefinition<Long, Long> definition = node.define(name, Long.class, Long.class)
                .ttl(drill.ttl())
                .originLimit(OriginLimit.builder()
                        .concurrentLoads(SlowOrigin.CONNECTIONS / NODES)
                        .maxWait(SlowOrigin.MAX_WAIT)
                        .build());
        if (drill.filtersKeys()) {
            guards.add(
                    definition.keyFilter(origin).expectedKeys(SlowOrigin.ROWS).build(origin));
            Patience.await(filterBuilt);
        } else {
            guards.add(definition.build(origin));
        }
    }
}
