package io.cacheguard.spring.cache;

import io.cacheguard.application.SharedCaller;
import io.cacheguard.application.SharedRead;
import io.cacheguard.domain.store.SharedKey;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One use of guarded caches, inside the calls that led to it. */
sealed class Call permits AnnotatedCall {
    private static final ScopedValue<Call> CURRENT = ScopedValue.newInstance();

    final GuardedCaches caches;

    /** The keys that this call is loading. A call inside it that reads one of them must not wait for that load. */
    final Set<SharedKey> loading = new CopyOnWriteArraySet<>();

    private volatile @Nullable Call enclosing = current();
    private volatile @Nullable SharedCaller caller;

    Call(GuardedCaches caches) {
        this.caches = caches;
    }

    static @Nullable Call current() {
        return CURRENT.isBound() ? CURRENT.get() : null;
    }

    final <T extends @Nullable Object> T within(Supplier<T> work) {
        return ScopedValue.where(CURRENT, this).call(work::get);
    }

    /** Names the call whose publisher has subscribed to this one's. */
    final void enclosedBy(Call subscriber) {
        if (enclosing == null && !subscriber.equals(this)) {
            enclosing = subscriber;
            caller().nest();
        }
    }

    /** The first use must be on the calling thread, whose transaction it finds. */
    final SharedCaller caller() {
        SharedCaller known = caller;
        if (known == null) {
            Call around = enclosing;
            while (around != null && (around.caller == null || !around.caches.equals(caches))) {
                around = around.enclosing;
            }
            known = caches.callerInside(around == null ? null : around.caller);
            caller = known;
        }
        return known;
    }

    /** Notes that this call is about to load the key, and returns its part in other callers' loads. */
    final SharedRead.Role roleFor(SharedRead read) {
        loading.add(read.key());
        for (Call around = enclosing; around != null; around = around.enclosing) {
            if (around.loading.contains(read.key())) {
                return SharedRead.Role.NESTED;
            }
        }
        return SharedRead.Role.SHARING;
    }
}
