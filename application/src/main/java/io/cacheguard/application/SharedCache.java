package io.cacheguard.application;

import static java.util.Objects.requireNonNull;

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

    final SharedCaches caches;
    final SharedSettings settings;
    final SharedAdmin admin;
    final @Nullable SharedCopies copies;
    final RateLimiter absences;
    private final Node node;
    private final String name;
    private final AtomicBoolean refusalLogged = new AtomicBoolean();

    SharedCache(SharedCaches caches, String name, SharedSettings settings, Owner owner) {
        CachePolicy policy = settings.policy();
        this.caches = caches;
        this.node = caches.node;
        this.name = name;
        this.settings = settings;
        this.copies = policy.nearBytes() > 0 ? new SharedCopies(node, settings) : null;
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
     */
    public SharedRead read(SharedCaller caller, SharedKey key, long shape, Duration idleTtl) {
        return new SharedRead(this, caller, key, shape, idleTtl);
    }

    /**
     * Returns what the key holds, whoever stored it and however, for a caller that cannot load it.
     *
     * @throws BackendException if the store is out of reach
     */
    public @Nullable SharedHit get(SharedCaller caller, SharedKey key, Duration idleTtl) {
        SharedHit hit = local(caller, key);
        if (hit == null) {
            requireStore();
            hit = stored(key, idleTtl);
        }
        if (hit != null) {
            answered(key, hit.source, false);
        }
        return hit;
    }

    /**
     * Stores a value at once, whatever the caller's transaction does later.
     *
     * @throws BackendException if the store is out of reach
     */
    public void set(SharedCaller caller, SharedChange.Put put) {
        caches.writes.supersede(put);
        store(caller, put, SharedWrites.put(put), false);
    }

    /**
     * Stores a value at once if the key has none, and otherwise returns the one that it has.
     *
     * @param untilRollback whether it is removed if the caller's transaction does not commit
     * @throws BackendException if the store is out of reach
     */
    public byte @Nullable [] setIfAbsent(SharedCaller caller, SharedChange.Put put, boolean untilRollback) {
        SharedWork work = caller.work();
        byte[] own = work == null ? null : work.putOf(put.target().key());
        SharedStore.Put write = SharedWrites.put(put);
        return own != null
                ? own
                : store(
                        caller,
                        put,
                        new SharedStore.PutIfAbsent(write.key(), write.bytes(), write.note(), write.ttl()),
                        untilRollback);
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

    /** Returns the caller's own put, or a near copy. It never blocks. */
    @Nullable
    SharedHit local(SharedCaller caller, SharedKey key) {
        SharedWork work = caller.work();
        if (work != null && work.touches(key)) {
            byte[] own = work.putOf(key);
            return own == null ? null : SharedHit.of(own, Source.STORE);
        }
        if (copies == null || admin.bypassed()) {
            return null;
        }
        long now = node.time.now();
        return copies.get(key, caches.trusted(now), now);
    }

    @Nullable
    SharedHit stored(SharedKey key, Duration idleTtl) {
        Duration idle = idleTtl.isPositive() ? settings.ttlOfPut(idleTtl) : Duration.ZERO;
        SharedCopies.Moment moment = copies == null ? null : copies.before(key);
        Duration copyFor = copies == null ? Duration.ZERO : settings.nearTtl();
        SharedStore.Found found = node.await(node.storeBreaker.call(() -> caches.store.read(key, idle, copyFor)))
                .orElse(null);
        if (found != null && copies != null) {
            copies.keep(key, requireNonNull(moment), found);
        }
        return found == null ? null : new SharedHit(found.value(), Source.STORE, false);
    }

    /** Gives how the fill ended, or null if the store did not say. It is tried in any case, since others may wait for it. */
    CompletionStage<SharedStore.@Nullable Filled> fill(SharedStore.Fill fill) {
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

    private byte @Nullable [] store(
            SharedCaller caller, SharedChange.Put put, SharedStore.Write write, boolean untilRollback) {
        SharedCopies.drop(node.coherence, write.key());
        requireStore();
        byte[] present = node.await(caches.writes.attempt(caches.store, write, caller.writer()))
                .present();
        SharedWork work = caller.work();
        if (work != null && present == null) {
            work.stored(put.target(), untilRollback);
        }
        return present;
    }
}
