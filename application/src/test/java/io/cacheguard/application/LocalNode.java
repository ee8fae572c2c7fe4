package io.cacheguard.application;

import io.cacheguard.adapters.local.LocalLocks;
import io.cacheguard.adapters.local.LocalStore;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.event.CacheListener;
import io.cacheguard.testkit.FakeClock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** One node on a fake clock and the in-process adapters, with a record of its events and loads. */
final class LocalNode implements AutoCloseable {

    final FakeClock clock = new FakeClock();
    final LocalStore store = new LocalStore(LocalStore.DEFAULT_MAX_BYTES, clock);
    final List<CacheEvent> events = new CopyOnWriteArrayList<>();
    final List<Long> loads = Collections.synchronizedList(new ArrayList<>());
    final CacheGuards guards;

    /** The listeners hear each event before it is recorded. */
    LocalNode(CacheListener... listeners) {
        CacheGuards.Builder builder =
                CacheGuards.builder(store, new LocalLocks()).time(clock, clock);
        List.of(listeners).forEach(builder::listener);
        guards = builder.listener(events::add).build();
    }

    CacheDefinition<Long, String> shops() {
        return guards.define("shops", Long.class, String.class);
    }

    /** An origin in which negative ids are absent. */
    Optional<String> load(Long id) {
        loads.add(id);
        return id < 0 ? Optional.empty() : Optional.of("shop " + id);
    }

    @Override
    public void close() {
        guards.close();
    }
}
