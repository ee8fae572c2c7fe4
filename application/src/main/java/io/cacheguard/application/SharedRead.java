package io.cacheguard.application;

import static java.util.Objects.requireNonNull;

import io.cacheguard.domain.OverloadedException;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.WaitAbortedException;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.SharedStore;
import io.cacheguard.domain.store.SharedStore.Claimed;
import io.cacheguard.domain.store.SharedValue;
import io.cacheguard.domain.store.Ticket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One caller's read of one shared key: {@link #find}, and after a miss {@link #settle}, which ends with a {@link #hit} after all or
 * with a {@link #load} to run. One thread uses it at a time.
 *
 * <p>A caller gets another's result only from the store, and so only after its fill has passed the check against writes.
 */
public final class SharedRead {

    /** The signal may be lost, or the leader dead. */
    private static final Duration LOOK_AGAIN_AFTER = Duration.ofMillis(250);

    /** How much a caller has to do with other callers' loads. */
    public enum Role {
        /** It leads a load that others wait for, or waits for theirs. */
        SHARING,
        /** It is inside a load of the same key, and so takes a value that is there but waits for none. */
        NESTED,
        /** It runs its own load in any case, and only wants to fill the key afterwards. */
        FILLING
    }

    private final SharedCache cache;
    private final SharedCaches caches;
    private final Node node;
    private final SharedCaller caller;
    private final SharedKey key;
    private final long shape;
    private final Duration idleTtl;
    private final boolean takesProvisional;
    private final long arrival;

    private @Nullable SharedHit hit;
    private @Nullable SharedLoad load;

    /** Bytes that the caller could not use. */
    private byte @Nullable [] rejected;

    /** What the key held, if that may stand in for a load. */
    private SharedLoad.@Nullable Previous previous;

    private boolean replacing;
    private boolean storeFailed;
    private boolean impatient;
    private Duration waited = Duration.ZERO;

    SharedRead(
            SharedCache cache,
            SharedCaller caller,
            SharedKey key,
            long shape,
            Duration idleTtl,
            boolean takesProvisional) {
        this.takesProvisional = takesProvisional;
        this.cache = cache;
        this.caches = cache.caches;
        this.node = caches.node;
        this.caller = caller;
        this.key = key;
        this.shape = shape;
        this.idleTtl = idleTtl;
        this.arrival = caches.waits.arrival();
    }

    public SharedKey key() {
        return key;
    }

    public @Nullable SharedHit hit() {
        return hit;
    }

    /** Returns the load that falls to this caller, which must close it. */
    public @Nullable SharedLoad load() {
        return load;
    }

    /**
     * Looks for a value. A fault of the store is a miss.
     *
     * @param settlesNext whether nothing but {@link #settle} follows a miss. While the cache keeps missing, its claim then does the read.
     */
    public @Nullable SharedHit find(boolean settlesNext) {
        SharedHit near = cache.near(caller, key);
        if (near != null && appraise(near) && !drawnToReload(near)) {
            serve(near);
        } else if (written()) {
            SharedHit stored = stored();
            SharedHit own = storeFailed ? null : cache.ownPut(caller, key, stored);
            if (own != null) {
                serve(own);
            }
        } else if (previous == null && !(settlesNext && idleTtl.isZero() && cache.misses.lasts())) {
            SharedHit stored = stored();
            if (stored != null && appraise(stored) && !drawnToReload(stored)) {
                serve(stored);
            }
        }
        return hit;
    }

    /** Makes a miss of the hit, whose bytes the caller cannot use. */
    public void reject() {
        impatient |= rejected != null;
        rejected = requireNonNull(hit).bytes();
        replacing = true;
        previous = null;
        hit = null;
    }

    /**
     * Gets a hit or a load, after a miss. If it would have to wait for others and may not, it returns false and can be called again.
     *
     * @param lenient whether the caller goes on to the origin even if the limit that holds only in an outage is reached
     * @throws OverloadedException if the origin limit refuses the load
     * @throws WaitAbortedException if the cache has a maximal wait, and it runs out
     */
    public boolean settle(Role role, boolean mayWait, boolean lenient) {
        DataAge data = caller.dataAge();
        SharedWork work = caller.work();
        // What a transaction that writes reads may be uncommitted, and so is no use to others yet.
        boolean shares = role == Role.SHARING
                && data.begun().isPresent()
                && (work == null || (work.readOnly && !written()))
                && (rejected == null || !impatient);
        while (hit == null && load == null) {
            if (!(usesStore() ? claim(role, shares, data, mayWait) : board(shares && data.current(), data, mayWait))) {
                return false;
            }
        }
        if (load == null || role == Role.FILLING) {
            return true;
        }
        try {
            return load.admit(!usesStore(), mayWait, lenient);
        } catch (OverloadedException shed) {
            load.close();
            load = null;
            return standInFor(shed);
        }
    }

    /** After a miss, gets the bytes on this thread: from another caller's load, or else from the origin, whose exception it throws. */
    public byte[] load(Role role, Supplier<byte[]> origin, Duration ttl, Predicate<byte[]> isAbsence) {
        settle(role, true, true);
        try (SharedLoad own = load) {
            if (own == null) {
                return requireNonNull(hit).bytes();
            }
            byte[] bytes;
            try {
                bytes = own.run(origin);
            } catch (RuntimeException failure) {
                return Optional.ofNullable(own.ended(failure, false))
                        .orElseThrow(() -> failure)
                        .bytes();
            }
            SharedHit instead = own.ended(null, isAbsence.test(bytes));
            if (instead == null && role != Role.NESTED) {
                own.fill(bytes, ttl, isAbsence.test(bytes) ? SharedLoad.Result.ABSENCE : SharedLoad.Result.VALUE, true);
            }
            return instead == null ? bytes : instead.bytes();
        }
    }

    /** Claims the ticket, and leads or waits once. */
    private boolean claim(Role role, boolean shares, DataAge data, boolean mayWait) {
        try (SharedWaits.Watch watch = caches.waits.watch(key)) {
            long claimedAt = node.time.now();
            Claimed claimed = claimTicket(shares, role == Role.FILLING);
            if (claimed == null || (role != Role.FILLING && servedBy(claimed))) {
                return true;
            }
            Ticket ticket = claimed.ticket();
            Duration ledFor = claimed.ledFor();
            if (ticket == null && claimed.value() != null && !replacing) {
                replacing = true;
            } else if (role != Role.FILLING && !claimed.leads() && previous != null && previous.servesMeanwhile()) {
                serve(previous.hit());
            } else if (ticket == null
                    || ledFor == null
                    || !shares
                    || !patience(data, ledFor).isPositive()) {
                load = new SharedLoad(cache, caller, key, shape, data, !idleTtl.isZero(), previous)
                        .under(claimed, claimedAt);
            } else if (!mayWait) {
                return false;
            } else {
                SharedWaits.Signal signal =
                        await(watch.signal, Collections.min(List.of(LOOK_AGAIN_AFTER, patience(data, ledFor))));
                impatient |=
                        signal != null && signal.released() && signal.ticket().equals(ticket);
                // The callers on a node share one read of a value, where each claim would carry it again.
                SharedHit filled = signal == null || impatient ? null : stored();
                if (filled != null && appraise(filled)) {
                    serve(new SharedHit(filled.value, Source.SHARED_LOAD, false));
                }
            }
            return true;
        }
    }

    private @Nullable Claimed claimTicket(boolean leads, boolean inAnyCase) {
        replacing |= inAnyCase || written();
        SharedStore.Claim claim =
                new SharedStore.Claim(key, replacing, leads ? caches.lead : Duration.ZERO, cache.settings.keptFor());
        try {
            return node.await(node.storeBreaker.call(() -> caches.store.claim(claim), this::giveUpLead));
        } catch (RuntimeException _) {
            storeFailed = true;
            return null;
        }
    }

    /** Serves a value that the claim has brought, or that the caller's transaction has loaded before. */
    private boolean servedBy(Claimed claimed) {
        cache.misses.note(claimed.value() == null);
        SharedValue value = written() ? null : claimed.value();
        SharedWork work = caller.work();
        byte[] own = work == null || claimed.ticket() == null ? null : work.loaded(key, claimed.ticket(), shape);
        if (value == null || previous == null || !previous.hit().is(value)) {
            previous = null;
            SharedHit found = value == null
                    ? null
                    : new SharedHit(value, waited.isZero() ? Source.STORE : Source.SHARED_LOAD, false);
            if (found != null && appraise(found)) {
                serve(found);
            }
        }
        if (hit == null && own != null && !Arrays.equals(own, rejected)) {
            serve(SharedHit.of(own, Source.STORE));
        }
        SharedValue expired = written() ? null : claimed.expired();
        if (hit == null && expired != null && appraise(new SharedHit(expired, Source.STALE, false))) {
            previous = SharedLoad.Previous.expired(
                    expired, claimed.expiredFor(), cache.settings.policy().stale());
        }
        if (hit != null) {
            giveUpLead(claimed);
        }
        return hit != null;
    }

    /** Without the store, the callers on this node still load one at a time. */
    private boolean board(boolean shares, DataAge data, boolean mayWait) {
        CompletableFuture<Optional<byte[]>> own = new CompletableFuture<>();
        SharedWaits.LocalFlight flight = shares ? caches.waits.board(key, shape, own) : null;
        if (previous != null && previous.servesMeanwhile()) {
            own.complete(Optional.empty());
            serve(previous.hit());
        } else if (flight == null
                || flight.gives(own)
                || !patience(data, Duration.ZERO).isPositive()) {
            load = new SharedLoad(cache, caller, key, shape, data, false, previous).sharingThrough(own);
        } else if (!mayWait) {
            return false;
        } else {
            Optional<byte[]> result = await(flight.result(), patience(data, Duration.ZERO));
            if (result != null && flight.number() > arrival) {
                result.ifPresentOrElse(bytes -> serve(SharedHit.of(bytes, Source.SHARED_LOAD)), () -> impatient = true);
            }
        }
        return true;
    }

    /** Returns how much longer the caller waits for a load that has run for so long. */
    private Duration patience(DataAge data, Duration ledFor) {
        Duration maxWait = cache.settings.policy().maxWait();
        if (impatient || Thread.currentThread().isInterrupted()) {
            return Duration.ZERO;
        } else if (data.holdsConnection()) {
            return Collections.min(List.of(Read.PATIENCE_WITH_CONNECTION, maxWait))
                    .minus(waited);
        } else if (!cache.settings.waitIsSet()) {
            return maxWait.minus(Collections.max(List.of(waited, ledFor)));
        } else if (waited.compareTo(maxWait) >= 0) {
            throw new WaitAbortedException(cache.name(), WaitAbortedException.Reason.TIMED_OUT);
        }
        return maxWait.minus(waited);
    }

    /** Returns null if the time runs out first. */
    private <T> @Nullable T await(CompletableFuture<T> event, Duration limit) {
        if (waited.isZero()) {
            node.events.publish(new CacheEvent.LockContended(cache.name()));
        }
        long start = node.time.now();
        CompletableFuture<T> bounded = event.copy();
        node.time.unlessDone(bounded, limit, () -> bounded.cancel(false));
        try {
            return bounded.get();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return null;
        } catch (CancellationException | ExecutionException _) {
            return null;
        } finally {
            waited = waited.plus(node.time.since(start)).plusNanos(1);
        }
    }

    /** Tells whether the value answers this read. If not, it notes what the value is still good for. */
    private boolean appraise(SharedHit found) {
        SharedValue value = found.value;
        SharedNote note = found.note;
        boolean uncommitted = value.provisional() && !takesProvisional;
        boolean unfit = note != null
                && (uncommitted || value.doubtful() || note.isForAnotherKeyThan(shape))
                && note.isAbout(value);
        if (!unfit && !Arrays.equals(value.bytes(), rejected)) {
            return true;
        }
        replacing = true;
        if (unfit && !uncommitted && !requireNonNull(note).loaded() && !Arrays.equals(value.bytes(), rejected)) {
            previous = SharedLoad.Previous.doubtful(value);
        }
        return false;
    }

    /** Picks a few hits on loaded values to be loaded again: those of a busy key that is about to expire, and the audit's. */
    private boolean drawnToReload(SharedHit found) {
        SharedNote note = caller.work() == null && found.source != Source.STALE ? found.note : null;
        if (note == null || !note.loaded()) {
            return false;
        }
        long remaining = note.lifetime() == 0 ? Long.MAX_VALUE : note.expiry() - node.coherence.millis();
        long takes = Freshness.refreshTime(note.loadMillis());
        boolean refresh = remaining <= Freshness.refreshWindow(note.lifetime(), takes)
                && caches.refreshes.drawnAtStore(key.hashCode(), remaining, takes);
        if ((refresh || cache.admin.drawnForAudit()) && note.isAbout(found.value)) {
            previous = SharedLoad.Previous.fresh(found, !refresh);
            replacing = true;
        }
        return previous != null;
    }

    private boolean standInFor(OverloadedException shed) {
        if (previous == null) {
            throw shed;
        }
        serve(previous.hit());
        return true;
    }

    private void serve(SharedHit found) {
        hit = found;
        if (!waited.isZero()) {
            node.events.publish(new CacheEvent.Waited(cache.name(), waited));
        }
        cache.answered(key, found.source, found.note != null && found.note.absent());
    }

    private @Nullable SharedHit stored() {
        try {
            return usesStore() ? cache.stored(key, idleTtl) : null;
        } catch (RuntimeException _) {
            storeFailed = true;
            return null;
        }
    }

    private boolean usesStore() {
        storeFailed = storeFailed || cache.admin.bypassed() || !caches.becomesTrusted();
        return !storeFailed;
    }

    /** Tells whether the caller's transaction has written the key, so that the store may only have an older value. */
    private boolean written() {
        SharedWork work = caller.work();
        return work != null && work.touches(key);
    }

    private void giveUpLead(Claimed claimed) {
        if (claimed.leads()) {
            caches.store.release(key, requireNonNull(claimed.ticket()));
        }
    }
}
