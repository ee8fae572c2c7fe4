package io.cacheguard.application;

import io.cacheguard.domain.WaitAbortedException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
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

    private final List<List<Object>> loads = new ArrayList<>();
    private volatile @Nullable Flight awaited;
    private boolean justWritten;

    /** The limits that have admitted the loads which this caller is inside. */
    private final List<OriginLimit> limits;

    private Caller(Collection<OriginLimit> limits) {
        this.limits = new ArrayList<>(limits);
    }

    /** Returns the caller whose loader this thread is in, or else a new one. */
    static Caller current() {
        Caller caller = LOADING.get();
        return caller != null ? caller : new Caller(List.of());
    }

    static boolean loadingJustWritten() {
        Caller caller = LOADING.get();
        return caller != null ? caller.justWritten : SharedLoad.JUST_WRITTEN.orElse(false);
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
        List<Object> load = List.of(guard, keys);
        if (Collections.frequency(loads, load) >= MAX_LAYERS) {
            throw new WaitAbortedException(guard.name(), WaitAbortedException.Reason.CYCLE);
        }
        loads.add(load);
        LOADING.set(this);
        limits.add(guard.spec.origin().limit());
        boolean outer = justWritten;
        justWritten = written;
        try {
            return loader.call();
        } finally {
            justWritten = outer;
            limits.remove(limits.size() - 1);
            loads.remove(loads.size() - 1);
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
