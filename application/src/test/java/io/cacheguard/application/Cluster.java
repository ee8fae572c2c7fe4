package io.cacheguard.application;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.outbox.Outbox;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.testkit.FakeClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;

/** Nodes on one in-process store and one fake clock, in front of a table of text rows. */
final class Cluster implements AutoCloseable {

    static final Duration LEASE = CacheGuards.DEFAULT_LEASE;

    static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    final SimulatedWorld world = new SimulatedWorld(1, 0, SimulatedWorld.Sabotage.NONE);
    final FakeClock clock = world.clock;
    final Map<Integer, String> table = new ConcurrentHashMap<>(Map.of(1, "old", 2, "other"));
    final AtomicInteger loads = new AtomicInteger();

    volatile boolean originDown;
    LockProvider lockProvider = world.locks;

    private final List<Member> members = new ArrayList<>();

    /** A node whose calls to the store and the outbox can be made to fail or hang. */
    final class Member {

        final SimulatedProcess process = new SimulatedProcess(world);
        final Faults store = new Faults();
        final Faults outbox = new Faults();
        final Faults locks = new Faults();
        final List<CacheEvent> events = new CopyOnWriteArrayList<>();
        final CacheGuards guards;

        private Member(boolean withOutbox) {
            CacheGuards.Builder builder = CacheGuards.builder(
                            store.around(CacheStore.class, world.store), locks.around(LockProvider.class, lockProvider))
                    .time(process, process)
                    .executor(task -> process.schedule(Duration.ZERO, task))
                    .context(Cluster::underThisTenant)
                    .listener(events::add);
            guards = (withOutbox ? builder.outbox(outbox.around(Outbox.class, world.outbox)) : builder).build();
        }

        Guard<Integer, String> rows() {
            return rows(definition -> definition);
        }

        Guard<Integer, String> rows(UnaryOperator<CacheDefinition<Integer, String>> settings) {
            return (Guard<Integer, String>) settings.apply(guards.define("rows", Integer.class, String.class))
                    .build(Cluster.this::load);
        }

        long count(Class<? extends CacheEvent> kind) {
            return events.stream().filter(kind::isInstance).count();
        }
    }

    Member node() {
        return add(new Member(false));
    }

    Member nodeWithOutbox() {
        return add(new Member(true));
    }

    /** Runs what is due now, background tasks included. */
    void settle() {
        clock.advance(Duration.ofMillis(1));
    }

    Optional<String> load(int key) {
        loads.incrementAndGet();
        if (originDown) {
            throw new IllegalStateException("origin down");
        }
        return Optional.ofNullable(table.get(key));
    }

    /** Moves the clock until the stage has ended, and returns how far. */
    Duration timeUntil(CompletionStage<?> stage) {
        long start = clock.nanos();
        for (int step = 0; step < 2000 && !stage.toCompletableFuture().isDone(); step++) {
            clock.advance(Duration.ofMillis(10));
        }
        assertThat(stage).isCompleted();
        return Duration.ofNanos(clock.nanos() - start);
    }

    @Override
    public void close() {
        members.forEach(member -> member.guards.close());
    }

    private Member add(Member member) {
        members.add(member);
        clock.advance(Duration.ofMillis(1));
        return member;
    }

    private static Runnable underThisTenant(Runnable task) {
        String tenant = TENANT.get();
        return () -> {
            TENANT.set(tenant);
            task.run();
            TENANT.remove();
        };
    }
}
