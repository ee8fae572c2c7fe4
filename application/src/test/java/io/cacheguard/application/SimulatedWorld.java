package io.cacheguard.application;

import io.cacheguard.adapters.local.LocalLocks;
import io.cacheguard.adapters.local.LocalStore;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.store.Claim;
import io.cacheguard.domain.store.Claimed;
import io.cacheguard.domain.store.Fill;
import io.cacheguard.testkit.FakeClock;
import io.cacheguard.testkit.FakeOutbox;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletionStage;

/** What the nodes of one simulated schedule share: time, chance, the servers and the database. One thread runs it all. */
final class SimulatedWorld {

    /** A safeguard that a schedule can be run without, to show that the simulation would miss it. */
    enum Sabotage {
        NONE,
        NO_TICKET_CHECK,
        NO_LEASE_CHECK,
        NO_MARK_CHECK,
        NO_STAMP_CHECK,
        NO_SERVER_CHECK
    }

    static final String CACHE = "rows";

    final FakeClock clock = new FakeClock();
    final SplittableRandom random;
    final Sabotage sabotage;
    final Duration headStart;
    final LocalStore store = new LocalStore(LocalStore.DEFAULT_MAX_BYTES, clock);
    final LocalLocks locks = new LocalLocks();
    final FakeOutbox outbox = new FakeOutbox(clock);

    /** The committed version of each row. */
    final int[] rows;

    /** Counts the servers that have stood behind the store's address. */
    int server;

    private final List<Fill> everFilled = new ArrayList<>();

    SimulatedWorld(long seed, int keys, Sabotage sabotage) {
        this.random = new SplittableRandom(seed);
        this.rows = new int[keys];
        this.sabotage = sabotage;
        this.headStart = Duration.ofSeconds(seed & 2);
    }

    boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    Duration upToMillis(int millis) {
        return Duration.ofNanos(1000 + random.nextLong(millis * 1_000_000L));
    }

    /** Mostly short, and now and then long enough for a whole write to overtake. */
    Duration latency() {
        return upToMillis(chance(0.04) ? 150 : 2);
    }

    CompletionStage<List<Boolean>> fill(List<Fill> fills) {
        everFilled.addAll(fills);
        return store.fill(
                sabotage == Sabotage.NO_TICKET_CHECK
                        ? fills.stream().map(this::withCurrentTicket).toList()
                        : fills);
    }

    void evict(int key) {
        store.revoke(List.of(new CacheKey(CACHE, Integer.toString(key))));
    }

    /** A server with entries from some earlier time takes over. */
    void failOver() {
        if (sabotage != Sabotage.NO_SERVER_CHECK) {
            server++;
            store.flush();
        }
        everFilled
                .subList(0, random.nextInt(everFilled.size() + 1))
                .forEach(old -> store.fill(List.of(withCurrentTicket(old))));
    }

    private Fill withCurrentTicket(Fill fill) {
        Claimed claimed = store.claim(List.of(new Claim(fill.key(), fill.ttl(), true)))
                .toCompletableFuture()
                .join()
                .get(0);
        return new Fill(fill.key(), claimed.ticket().orElseThrow(), fill.bytes(), fill.ttl());
    }
}
