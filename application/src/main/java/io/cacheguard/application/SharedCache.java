package io.cacheguard.application;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.KeyScope;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.SharedStore;
import io.github.resilience4j.ratelimiter.RateLimiter;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One of a node's {@link SharedCaches}. Its methods block, for a few backend timeouts at most. */
public final class SharedCache {

    /** What an operator needs of the program that chooses the keys and the bytes. */
    public interface Owner {

        /** Returns the keys that an operator may mean by some text. */
        List<SharedKey> keysMeantBy(String typed);

        /** Returns the value as text, or nothing for an absence. */
        Optional<String> describe(byte[] value);

        void clear();
    }

    private static final int WAITS_FOR_A_RETRY = 30;

    final SharedCaches caches;
    final SharedSettings settings;
    final SharedAdmin admin;
    final @Nullable SharedCopies copies;
    final RateLimiter absences;
    final MissStreak misses = new MissStreak();
    private final Node node;
    private final String name;
    private final AtomicBoolean refusalLogged = new AtomicBoolean();

    SharedCache(SharedCaches caches, String name, SharedSettings settings, Owner owner) {
        CachePolicy policy = settings.policy();
        this.caches = caches;
        this.node = caches.node;
        this.name = name;
        this.settings = settings;
        this.copies = policy.nearBytes() > 0 ? new SharedCopies(caches, settings) : null;
        this.absences = Budgets.of(policy.maxAbsences(), policy.absentTtl(), Duration.ZERO);
        this.admin = new SharedAdmin(this, owner);
    }

    public String name() {
        return name;
    }

    /** Returns what tells whose keys the calling thread means. */
    public KeyScope scope() {
        return settings.scope();
    }

    /**
     * Begins a read by a caller that can load the value.
     *
     * @param shape a fingerprint of the key object, if different ones may have the same bytes; otherwise 0
     * @param idleTtl if not zero, the time to live that a hit gives the value
     * @param takesProvisional whether the caller is served what another's open transaction has stored
     */
    public SharedRead read(SharedCaller caller, SharedKey key, long shape, Duration idleTtl, boolean takesProvisional) {
        return new SharedRead(this, caller, key, shape, idleTtl, takesProvisional);
    }

    /**
     * Returns what the key holds, whoever stored it and however, for a caller that cannot load it.
     *
     * @throws BackendException if the store is out of reach
     */
    public @Nullable SharedHit get(SharedCaller caller, SharedKey key, Duration idleTtl) {
        SharedHit hit = near(caller, key);
        if (caches.writes.isPending(key)) {
            byte[] put = caches.writes.pendingPut(key);
            hit = put == null ? null : SharedHit.of(put, Source.STORE);
        } else if (hit == null) {
            requireStore();
            SharedHit stored = stored(key, idleTtl);
            hit = Optional.ofNullable(ownPut(caller, key, stored)).orElse(stored);
        }
        if (hit != null) {
            answered(key, hit.source, false);
        }
        return hit;
    }

    /**
     * Stores a value at once, whatever the caller's transaction does later.
     *
     * @throws BackendException if the store is known to be out of reach, and nothing was sent
     */
    public void set(SharedCaller caller, SharedChange.Put put) {
        SharedKey key = put.target().key();
        SharedCopies.drop(node.coherence, key);
        if (!caches.writes.isPending(key)) {
            requireStore();
        }
        node.await(caches.writes.finish(List.of(put), caller.writer(), null));
        Optional.ofNullable(caller.work()).ifPresent(work -> work.stored(key));
    }

    /**
     * Stores a value at once if the key has none, and otherwise returns the one that it has.
     *
     * @throws BackendException if the store does not answer, in which case the value may have been stored
     */
    public byte @Nullable [] setIfAbsent(SharedCaller caller, SharedChange.Put put) {
        SharedStore.Put write = SharedWrites.put(put);
        SharedStore.Write ifAbsent = new SharedStore.PutIfAbsent(write.key(), write.bytes(), write.note(), write.ttl());
        return node.await(caches.writes.attempt(caches.store, ifAbsent, caller.writer()))
                .present();
    }

    /**
     * Waits a little for this node's earlier writes of the key, before its owner turns to the store itself.
     *
     * @throws BackendException if they have still not arrived
     */
    public void awaitWritesOf(SharedKey key) {
        for (int tries = 0; caches.writes.isPending(key); tries++) {
            if (tries == WAITS_FOR_A_RETRY) {
                throw new BackendException("The store is out of reach");
            }
            CompletableFuture<Void> rested = new CompletableFuture<>();
            node.time.after(SharedWrites.RETRY_AFTER, () -> rested.complete(null));
            rested.join();
        }
    }

    /** Tells whether the store has these bytes under the key. If it cannot say, the answer is yes. */
    public boolean holds(SharedKey key, byte[] bytes) {
        try {
            requireStore();
            SharedHit found = stored(key, Duration.ZERO);
            return found != null && Arrays.equals(found.bytes(), bytes);
        } catch (BackendException _) {
            return true;
        }
    }

    /** Notes that a value was returned to its caller without being cached. */
    public void refused(Throwable reason) {
        Entries.refused(name, reason, refusalLogged, node.events);
    }

    /** Returns what the caller's transaction has put, unless the store shows that somebody has deleted the key since. */
    @Nullable
    SharedHit ownPut(SharedCaller caller, SharedKey key, @Nullable SharedHit stored) {
        SharedWork work = caller.work();
        if (work != null && stored == null) {
            work.lostPut(key);
        }
        byte[] own = work == null ? null : work.putOf(key);
        return own == null ? null : SharedHit.of(own, Source.STORE);
    }

    /** Returns a near copy. It never blocks. */
    @Nullable
    SharedHit near(SharedCaller caller, SharedKey key) {
        SharedWork work = caller.work();
        if (copies == null || admin.bypassed() || (work != null && work.touches(key))) {
            return null;
        }
        return copies.get(key);
    }

    @Nullable
    SharedHit stored(SharedKey key, Duration idleTtl) {
        Duration idle = idleTtl.isPositive() ? settings.ttlOfPut(idleTtl) : Duration.ZERO;
        SharedStore.Found found = node.await(
                        copies != null
                                ? copies.fetch(key, idle)
                                : node.storeBreaker.call(() -> caches.store.read(key, idle, Duration.ZERO)))
                .orElse(null);
        misses.note(found == null);
        return found == null ? null : new SharedHit(found.value(), Source.STORE, false);
    }

    /** Gives how the fill ended, or null if the store did not say. It is tried in any case, since others may wait for it. */
    CompletionStage<SharedStore.@Nullable Filled> fill(SharedStore.Fill fill) {
        // A roster that is younger than the load's data shows that the store has forgotten what was written meanwhile.
        if (fill.dataFrom().isPresent()
                && node.coherence
                        .trust(name)
                        .filter(trust -> !trust.includes(0, fill.dataFrom().getAsLong()))
                        .isPresent()) {
            caches.store.release(fill.key(), fill.ticket());
            return completedFuture(SharedStore.Filled.REFUSED);
        }
        return node.storeBreaker.insist(() -> caches.store.fill(fill)).handle((filled, _) -> {
            if (filled != null) {
                node.events.publish(
                        filled == SharedStore.Filled.STORED
                                ? new CacheEvent.Filled(name)
                                : new CacheEvent.FillRefused(name));
            }
            return filled;
        });
    }

    void answered(SharedKey key, Source source, boolean absent) {
        if (node.events.heard()) {
            node.events.publish(new CacheEvent.Answered(name, source, absent));
        }
        admin.count(key);
    }

    /** Drops this node's copies for a write of its own that has not reached the store. */
    void dropCopies(SharedChange change) {
        SharedCopies.drop(node.coherence, change.target().key());
        if (copies != null && change instanceof SharedChange.Clear) {
            copies.dropAll();
        }
    }

    void requireStore() {
        if (!caches.becomesTrusted()) {
            throw new BackendException("The store is out of reach");
        }
    }
}
