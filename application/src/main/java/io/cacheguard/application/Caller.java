package io.cacheguard.application;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.cacheguard.domain.WaitAbortedException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** What one thread is loading and waiting for, so that loaders which read caches never wait for themselves. */
final class Caller {

    private static final ThreadLocal<@Nullable Caller> LOADING = new ThreadLocal<>();

    /** Loaders that calls bring may be layers over one key, as a service is over its repository. */
    private static final int MAX_LAYERS = 8;

    private final Multiset<Set<Object>> loads = HashMultiset.create(0);
    private volatile @Nullable Flight awaited;
    private boolean justWritten;

    /** The limits that have admitted the loads which this caller is inside. */
    private final Deque<OriginLimit> limits;

    private Caller(Collection<OriginLimit> limits) {
        this.limits = new ArrayDeque<>(limits);
    }

    /** Returns the caller whose loader this thread is in, or else a new one. */
    static Caller current() {
        Caller caller = LOADING.get();
        return caller != null ? caller : new Caller(List.of());
    }

    static boolean loadingJustWritten() {
        Caller caller = LOADING.get();
        return caller != null && caller.justWritten;
    }

    /**
     * Returns the caller for a read that runs on other threads than this one.
     *
     * @param awaited whether this thread, and so any loader that it is in, may wait for the read
     */
    static Caller detached(boolean awaited) {
        return new Caller(awaited ? current().limits : List.of());
    }

    boolean admittedBy(OriginLimit limit) {
        return limits.contains(limit);
    }

    boolean inLoader() {
        return !limits.isEmpty();
    }

    /** Runs the load, unless this thread is so deep inside loads of the same keys that it would never end. */
    <T> T load(Guard<?, ?> guard, Set<?> keys, boolean written, Callable<T> loader) throws Exception {
        Set<Object> load = Set.of(guard, keys);
        if (loads.count(load) >= MAX_LAYERS) {
            throw new WaitAbortedException(guard.name(), WaitAbortedException.Reason.CYCLE);
        }
        loads.add(load);
        LOADING.set(this);
        limits.push(guard.spec.origin().limit());
        boolean outer = justWritten;
        justWritten = written;
        try {
            return loader.call();
        } finally {
            justWritten = outer;
            limits.pop();
            loads.remove(load);
            if (loads.isEmpty()) {
                LOADING.remove();
            }
        }
    }

    /**
     * Notes that this thread is about to wait for the flight, and tells whether the flight in turn waits for this
     * thread. Each thread of a cycle notes its wait before it looks, so the last to do so sees the cycle.
     */
    boolean wouldDeadlock(Flight flight) {
        awaited = flight;
        Set<Caller> passed = new HashSet<>();
        for (Flight next = flight; next != null && !next.outcome.isDone(); ) {
            Caller leader = next.leader;
            if (leader == null || !passed.add(leader)) {
                break;
            }
            next = leader.awaited;
        }
        return passed.contains(this);
    }

    void stoppedWaiting() {
        awaited = null;
    }
}
