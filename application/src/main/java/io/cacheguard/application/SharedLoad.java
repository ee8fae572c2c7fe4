package io.cacheguard.application;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.OverloadedException;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.StalePolicy;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.event.LoadObserver;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.SharedStore;
import io.cacheguard.domain.store.SharedValue;
import io.cacheguard.domain.store.Ticket;
import io.cacheguard.domain.time.Scheduler;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One run of the origin for a shared key: {@link #run}, then {@link #ended}, then perhaps {@link #fill}, and in any case {@link
 * #close}. Until the cache's load limit, it keeps its lead and its place at the origin limit. Any thread may use it.
 */
public final class SharedLoad implements AutoCloseable {

    /** True while a load runs whose key was written within its cache's replica lag. */
    static final ScopedValue<Boolean> JUST_WRITTEN = ScopedValue.newInstance();

    /**
     * A value that the key held, which a read did not simply serve. It answers the caller if the load fails.
     *
     * @param servesMeanwhile whether it answers the callers who do not lead the load
     * @param doubtful whether it is a put that may be old, and so stays only if the origin has nothing
     * @param audited whether the load is only to be compared with it
     */
    record Previous(SharedHit hit, boolean servesMeanwhile, boolean doubtful, boolean audited) {
        static Previous fresh(SharedHit hit, boolean audited) {
            return new Previous(hit, true, false, audited);
        }

        static Previous doubtful(SharedValue value) {
            return new Previous(new SharedHit(value, Source.STORE, false), false, true, false);
        }

        static Previous expired(SharedValue value, Duration since, StalePolicy stale) {
            return new Previous(
                    new SharedHit(value, Source.STALE, false), since.compareTo(stale.grace()) < 0, false, false);
        }
    }

    /** What a load has given, which decides how long it stays. */
    public enum Result {
        VALUE,
        ABSENCE,
        /** The origin gives nothing by design, and the entry only says that it has run. Its TTL is exact. */
        DONE
    }

    private final SharedCache cache;
    private final SharedCaller caller;
    private final Node node;
    private final CachePolicy policy;
    private final SharedKey key;
    private final long shape;
    private final DataAge data;
    private final boolean idles;
    private final @Nullable Previous previous;
    private final long start;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    private CompletableFuture<Optional<byte[]>> localResult = new CompletableFuture<>();
    private @Nullable Ticket ticket;
    private long claimedAt;
    private boolean leads;
    private boolean justWritten;
    private boolean overdue;
    private boolean streaming;
    private boolean closed;
    private @Nullable Admission admission;
    private Scheduler.Timer renewal = () -> {};
    private volatile Duration took = Duration.ZERO;

    SharedLoad(
            SharedCache cache,
            SharedCaller caller,
            SharedKey key,
            long shape,
            DataAge data,
            boolean idles,
            @Nullable Previous previous) {
        this.cache = cache;
        this.caller = caller;
        this.node = cache.caches.node;
        this.policy = cache.settings.policy();
        this.key = key;
        this.shape = shape;
        this.data = data;
        this.idles = idles;
        this.previous = previous;
        this.start = node.time.now();
    }

    synchronized SharedLoad under(SharedStore.Claimed claimed, long at) {
        ticket = claimed.ticket();
        claimedAt = at;
        leads = claimed.leads();
        justWritten = claimed.sinceWrite() != null && claimed.sinceWrite().compareTo(policy.replicaLag()) < 0;
        renewal = cache.caches.renewals.set(this::renew);
        return this;
    }

    synchronized SharedLoad sharingThrough(CompletableFuture<Optional<byte[]>> flight) {
        localResult = flight;
        justWritten = !policy.replicaLag().isZero();
        renewal = cache.caches.renewals.set(this::renew);
        return this;
    }

    /** Asks the origin limit, if it holds. Returns false if the load would have to wait for its turn and may not. */
    boolean admit(boolean withoutStore, boolean mayWait, boolean lenient) {
        boolean always =
                cache.settings.limitIsSet() || cache.admin.switches.set().concurrentLoads() != null;
        if (!always && !withoutStore) {
            return true;
        }
        CompletableFuture<Optional<OverloadedException>> verdict = request();
        if (!verdict.isDone() && !mayWait) {
            return false;
        }
        OverloadedException shed =
                verdict.exceptionally(_ -> Optional.empty()).join().orElse(null);
        // One call that timed out, as in a pause of this JVM, is no outage and no reason to refuse a load.
        if (shed != null && (always || (!lenient && node.coherence.storeAway()))) {
            node.events.publish(new CacheEvent.Shed(cache.name(), 1));
            throw shed;
        }
        return true;
    }

    /** Calls the origin on this thread, inside the node's load observer. */
    public <T extends @Nullable Object> T run(Supplier<T> origin) {
        // Each frame counts where a cached method calls itself.
        if (node.observer.equals(LoadObserver.NONE) && policy.replicaLag().isZero()) {
            return origin.get();
        }
        CompletableFuture<T> returned = new CompletableFuture<>();
        node.observer.observe(cache.name(), 1, () -> {
            try {
                returned.complete(
                        ScopedValue.where(JUST_WRITTEN, wasJustWritten()).call(origin::get));
            } catch (RuntimeException | Error failure) {
                returned.completeExceptionally(new CompletionException(failure));
            }
            return ended;
        });
        return Node.join(returned);
    }

    /**
     * Notes that the origin has answered or failed.
     *
     * @param absent whether it answered that there is nothing
     * @return the value to answer with instead, if there is one
     */
    public @Nullable SharedHit ended(@Nullable Throwable failure, boolean absent) {
        took = node.time.since(start);
        if (failure == null ? ended.complete(null) : ended.completeExceptionally(failure)) {
            Optional.ofNullable(admitted()).ifPresent(place -> place.ran(failure));
            node.events.publish(
                    failure == null
                            ? new CacheEvent.Loaded(cache.name(), 1, took)
                            : new CacheEvent.LoadFailed(cache.name(), 1, took, failure));
        }
        SharedHit instead =
                previous != null && (failure != null ? !(failure instanceof Error) : absent && previous.doubtful())
                        ? previous.hit()
                        : null;
        if (failure == null || instead != null) {
            cache.answered(key, instead == null ? Source.ORIGIN : instead.source, absent && instead == null);
        }
        return instead;
    }

    /**
     * Stores the result, now or with the commit of the caller's transaction, and ends the load.
     *
     * @param ttl zero for none; the cache's settings may replace or shorten it
     * @param staged whether a transaction's load is stored at once, as provisional, and serves that transaction again
     * @return false if a write is known to have overtaken the load
     */
    public boolean fill(byte[] bytes, Duration ttl, Result result, boolean staged) {
        boolean absent = result == Result.ABSENCE;
        localResult.complete(Optional.of(bytes));
        SharedStore.Fill fill = absent && !cache.absences.acquirePermission()
                ? null
                : fillOf(bytes, ttl, absent, idles || result == Result.DONE);
        SharedWork work = caller.work();
        boolean storable = data.begun().isPresent();
        try {
            if (fill == null) {
                return true;
            }
            boolean tooOld = !storable
                    || node.time.since(fill.dataFrom().orElse(claimedAt)).compareTo(SharedStore.MEMORY) > 0;
            if (work != null && (!work.readOnly || tooOld || work.touches(key))) {
                if (work.hold(new SharedWork.HeldFill(cache, fill, shape, storable, staged))) {
                    keepTicket();
                    if (staged && storable) {
                        node.await(node.storeBreaker
                                .call(() -> cache.caches.store.stage(fill, work.writer))
                                .exceptionally(_ -> null));
                    }
                    return true;
                }
                storable &= work.committed();
            }
            if (!storable) {
                return true;
            }
            keepTicket();
            if (previous != null && previous.audited()) {
                cache.admin.audit(fill, previous.hit().bytes());
                return true;
            }
            return node.await(cache.fill(fill)) != SharedStore.Filled.REFUSED;
        } finally {
            close();
        }
    }

    /** Notes that the result has begun to flow at its consumer's pace. Unless it ends soon, others no longer wait for it. */
    public synchronized void streams() {
        streaming = true;
    }

    /** Releases the waiters, who then load for themselves, and whatever else the load still holds. It never blocks. */
    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            renewal.cancel();
            if (leads) {
                cache.caches.store.release(key, requireNonNull(ticket));
            }
        }
        ended.complete(null);
        stepDown();
    }

    private synchronized SharedStore.@Nullable Fill fillOf(
            byte[] bytes, Duration ownersTtl, boolean absent, boolean exact) {
        if (ticket == null || closed) {
            return null;
        }
        Duration ttl = exact ? cache.settings.ttlOfPut(ownersTtl) : cache.settings.ttlOfLoad(ownersTtl, absent);
        SharedNote note = new SharedNote(
                true,
                absent,
                SharedNote.checksum(bytes),
                shape,
                ttl.isZero() || idles ? 0 : node.coherence.millis() + ttl.toMillis(),
                policy.earlyRefresh() && !exact ? Ints.saturatedCast(ttl.toMillis()) : 0,
                Ints.saturatedCast(took.toMillis()));
        OptionalLong dataFrom = data.current() && policy.replicaLag().isZero()
                ? OptionalLong.empty()
                : OptionalLong.of((data.current() ? claimedAt : data.begun().orElse(claimedAt))
                        - policy.replicaLag().toNanos());
        return new SharedStore.Fill(
                key, ticket, claimedAt, dataFrom, bytes, note.encode(), ttl, cache.settings.keptFor());
    }

    /** The ticket is needed for a fill, which ends the lead itself. */
    private synchronized void keepTicket() {
        leads = false;
    }

    private synchronized CompletableFuture<Optional<OverloadedException>> request() {
        if (admission == null) {
            admission = new Admission(cache.settings.limit(), cache.name(), node.time);
            if (caller.nested || data.holdsConnection()) {
                admission.waive();
            }
            admission.request(previous != null && previous.servesMeanwhile(), caller.nested);
        }
        return admission.verdict;
    }

    private synchronized @Nullable Admission admitted() {
        return admission;
    }

    private synchronized boolean wasJustWritten() {
        return justWritten;
    }

    /** The ticket outlives the lead, so that a very slow load is still cached. */
    private void renew() {
        Duration running = node.time.since(start);
        boolean late = running.compareTo(policy.loadLimit()) >= 0;
        synchronized (this) {
            if (closed || node.flights.closed()) {
                return;
            }
            if (ticket != null) {
                cache.caches.store.renew(
                        key,
                        ticket,
                        !leads || late ? Duration.ZERO : streaming ? Duration.ofMillis(1) : cache.caches.lead);
            }
            if (running.compareTo(Tickets.longestLoad(policy.loadLimit())) < 0) {
                renewal = cache.caches.renewals.set(this::renew);
            }
            if (!late || overdue) {
                return;
            }
            overdue = true;
        }
        node.events.publish(new CacheEvent.LoadOverdue(cache.name()));
        stepDown();
    }

    private void stepDown() {
        localResult.complete(Optional.empty());
        Optional.ofNullable(admitted()).ifPresent(Admission::cancel);
    }
}
