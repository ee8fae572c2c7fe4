package io.cacheguard.spring.cache;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.cacheguard.domain.CachePolicy;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What threads have lately missed in one cache. A put that follows a miss stores what was loaded since, so it is a
 * fill that began then: a write in between cancels it, but callers that missed together do not cancel each other.
 */
final class Misses {
    private static final int REMEMBERED = 10_000;

    private record Miss(Thread thread, @Nullable String scope, Object id) {}

    private final CacheView view;
    private final Map<Miss, CacheWrite> since = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(REMEMBERED)
            .expireAfterWrite(CachePolicy.DEFAULT.loadLimit())
            .<Miss, CacheWrite>build()
            .asMap();

    Misses(CacheView view) {
        this.view = view;
    }

    void add(Object id) {
        since.put(miss(id), new CacheWrite(view));
    }

    /** Returns the write that began with this thread's miss, if there was one. */
    @Nullable
    CacheWrite remove(@Nullable Object id) {
        return id == null || since.isEmpty() ? null : since.remove(miss(id));
    }

    void removeThisThreads() {
        since.keySet().removeIf(miss -> miss.thread().equals(Thread.currentThread()));
    }

    private Miss miss(Object id) {
        return new Miss(Thread.currentThread(), view.node.keyScope().current(), id);
    }
}
