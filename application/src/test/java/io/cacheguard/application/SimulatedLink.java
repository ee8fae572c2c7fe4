package io.cacheguard.application;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.application.SimulatedWorld.Sabotage;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.Subscription;
import io.cacheguard.domain.lock.HeldLock;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.roster.Announced;
import io.cacheguard.domain.roster.Announcement;
import io.cacheguard.domain.roster.Marking;
import io.cacheguard.domain.roster.Member;
import io.cacheguard.domain.roster.Notice;
import io.cacheguard.domain.roster.Position;
import io.cacheguard.domain.roster.Renewal;
import io.cacheguard.domain.roster.Roster;
import io.cacheguard.domain.roster.RosterListener;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.store.Claim;
import io.cacheguard.domain.store.Claimed;
import io.cacheguard.domain.store.Fill;
import io.cacheguard.domain.store.Ticket;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One node's way to the in-process adapters: it delays and reorders everything, loses messages, and can be cut. */
final class SimulatedLink implements CacheStore, LockProvider {

    private static final double MESSAGE_LOSS = 0.1;

    private final SimulatedWorld world;
    private final SimulatedProcess process;
    private Runnable disconnected = () -> {};
    private int knownServer;
    private long requestsLostUntil;
    private long repliesLostUntil;

    SimulatedLink(SimulatedWorld world, SimulatedProcess process) {
        this.world = world;
        this.process = process;
        this.knownServer = world.server;
    }

    void cut(Duration length, boolean requestsToo) {
        repliesLostUntil = world.clock.nanos() + length.toNanos();
        requestsLostUntil = requestsToo ? repliesLostUntil : requestsLostUntil;
    }

    @Override
    public CompletionStage<List<Optional<byte[]>>> read(List<CacheKey> keys) {
        return call(() -> world.store.read(keys));
    }

    @Override
    public CompletionStage<List<Claimed>> claim(List<Claim> claims) {
        return call(() -> world.store.claim(claims));
    }

    @Override
    public CompletionStage<List<Boolean>> fill(List<Fill> fills) {
        return call(() -> world.fill(fills));
    }

    @Override
    public CompletionStage<Void> abandon(Map<CacheKey, Ticket> tickets) {
        return call(() -> world.store.abandon(tickets));
    }

    @Override
    public CompletionStage<Void> revoke(List<CacheKey> keys) {
        return call(() -> world.store.revoke(keys));
    }

    @Override
    public Subscription onSignal(Consumer<Ticket> listener) {
        return world.store.onSignal(ticket -> message(() -> listener.accept(ticket)));
    }

    @Override
    public Duration headStart() {
        return world.headStart;
    }

    /** Nothing renews these locks, so a long pause loses them. */
    @Override
    public CompletionStage<Map<String, HeldLock>> tryLock(List<String> names) {
        return call(() -> world.locks.tryLock(names).thenApply(granted -> {
            Map<String, HeldLock> remote = new HashMap<>();
            granted.forEach((name, lock) -> {
                world.clock.schedule(Duration.ofSeconds(2), lock::release);
                remote.put(name, new RemoteLock(lock));
            });
            return remote;
        }));
    }

    @Override
    public Roster join(RosterListener listener) {
        disconnected = listener::disconnected;
        return new RemoteRoster(world.store.join(new RosterListener() {
            @Override
            public void announced(List<Announcement> announcements) {
                message(() -> listener.announced(announcements));
            }

            @Override
            public void acknowledged(String node, Position applied) {
                message(() -> listener.acknowledged(node, applied));
            }

            @Override
            public void disconnected() {
                listener.disconnected();
            }
        }));
    }

    @Override
    public void close() {}

    private <T> CompletionStage<T> call(Supplier<CompletionStage<T>> operation) {
        CompletableFuture<T> reply = new CompletableFuture<>();
        if (world.clock.nanos() >= requestsLostUntil) {
            world.clock.schedule(world.latency(), () -> {
                T result = operation.get().toCompletableFuture().join();
                arrive(() -> reply.complete(result));
            });
        }
        return reply;
    }

    private void message(Runnable delivery) {
        if (!world.chance(MESSAGE_LOSS)) {
            arrive(delivery);
        }
    }

    private void arrive(Runnable delivery) {
        int from = world.server;
        if (world.clock.nanos() >= repliesLostUntil) {
            process.schedule(world.latency(), () -> {
                if (from > knownServer) {
                    knownServer = from;
                    disconnected.run();
                }
                if (from == knownServer) {
                    delivery.run();
                }
            });
        }
    }

    private final class RemoteLock implements HeldLock {

        private final HeldLock lock;

        RemoteLock(HeldLock lock) {
            this.lock = lock;
        }

        @Override
        public CompletionStage<Void> release() {
            return call(lock::release);
        }

        @Override
        public CompletionStage<Void> lost() {
            return lock.lost();
        }
    }

    private final class RemoteRoster implements Roster {

        private final Roster roster;

        RemoteRoster(Roster roster) {
            this.roster = roster;
        }

        @Override
        public String node() {
            return roster.node();
        }

        @Override
        public CompletionStage<Renewal> renew(Duration lease, Position applied) {
            return call(() -> roster.renew(lease, applied)
                    .thenApply(reply -> world.sabotage == Sabotage.NO_LEASE_CHECK ? endless(reply) : reply));
        }

        private Renewal endless(Renewal reply) {
            List<Member> members = reply.members().stream()
                    .map(member -> new Member(member.node(), Duration.ofDays(1), member.applied()))
                    .toList();
            return new Renewal(reply.head(), reply.time(), reply.missed(), reply.epochs(), members);
        }

        @Override
        public CompletionStage<Void> leave() {
            return call(roster::leave);
        }

        @Override
        public CompletionStage<List<Marking>> mark(List<Long> keys) {
            return call(() -> roster.mark(keys));
        }

        @Override
        public CompletionStage<List<Long>> readMarks(List<Long> keys) {
            return call(() -> world.sabotage == Sabotage.NO_MARK_CHECK
                    ? completedFuture(Collections.nCopies(keys.size(), 0L))
                    : roster.readMarks(keys));
        }

        @Override
        public CompletionStage<List<Announced>> announce(List<Notice> notices) {
            return call(() -> roster.announce(notices));
        }

        @Override
        public void acknowledge(String writer, Position applied) {
            call(() -> {
                roster.acknowledge(writer, applied);
                return completedFuture(null);
            });
        }
    }
}
