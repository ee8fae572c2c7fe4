package io.cacheguard.adapters.redis;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.lock.HeldLock;
import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.domain.time.Ticker;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;

/** Locks by {@code SET NX PX}, each with a token of its own that renewal and release must match. */
final class SetNxLocks implements LockProvider {

    private static final Script LOCK = Script.load("lock");
    private static final Script HOLD = Script.load("hold");
    private static final int RENEWALS_PER_HOLD_TIME = 4;

    private final Link link;
    private final KeyLayout layout;
    private final Duration holdTime;
    private final Ticker ticker;
    private final Nonces tokens = new Nonces();
    private final Set<Lock> held = ConcurrentHashMap.newKeySet();
    private final Lane<Lock, Boolean> tries;
    private final Lane<Lock, Boolean> renewals;
    private final Lane<Lock, Boolean> releases;
    private final Runnable stopRenewing;
    private volatile boolean closed;

    SetNxLocks(Link link, KeyLayout layout, Duration holdTime, Ticker ticker) {
        this.link = link;
        this.layout = layout;
        this.holdTime = holdTime;
        this.ticker = ticker;
        this.tries = lane(LOCK, holdTime);
        this.renewals = lane(HOLD, holdTime);
        this.releases = lane(HOLD, Duration.ZERO);
        this.stopRenewing = link.repeat(holdTime.dividedBy(RENEWALS_PER_HOLD_TIME), this::renew);
    }

    @Override
    public CompletionStage<Map<String, HeldLock>> tryLock(List<String> names) {
        if (closed) {
            return failedFuture(new BackendException("The SET NX locks are closed"));
        }
        List<Lock> wanted = names.stream().map(Lock::new).toList();
        // If the try fails, nothing renews what it may have set.
        return tries.submit(wanted).thenApply(won -> {
            Map<String, HeldLock> granted = new HashMap<>();
            for (int i = 0; i < wanted.size(); i++) {
                if (won.get(i)) {
                    held.add(wanted.get(i));
                    granted.put(names.get(i), wanted.get(i));
                }
            }
            return granted;
        });
    }

    /** A ticket is made by a set-if-absent in the same Redis, so it holds as well as one of these locks would. */
    @Override
    public Duration headStart() {
        return holdTime;
    }

    @Override
    public void close() {
        closed = true;
        stopRenewing.run();
        held.forEach(lock -> {
            lock.lose();
            lock.release();
        });
    }

    private void renew() {
        long now = ticker.nanos();
        held.stream()
                .filter(lock -> now - lock.confirmedAt >= holdTime.toNanos())
                .forEach(Lock::lose);
        List<Lock> locks = List.copyOf(held);
        renewals.submit(locks).thenAccept(owned -> {
            for (int i = 0; i < locks.size(); i++) {
                if (owned.get(i)) {
                    locks.get(i).confirmedAt = now;
                } else {
                    locks.get(i).lose();
                }
            }
        });
    }

    private Lane<Lock, Boolean> lane(Script script, Duration keep) {
        return new Lane<>(link, lock -> lock.key, locks -> {
            Script.Call call = script.call().arg(keep.toMillis());
            locks.forEach(lock -> call.key(lock.key).arg(lock.token));
            return call.sendOn(link).thenApply(Script::flags);
        });
    }

    private final class Lock implements HeldLock {

        final byte[] key;
        final String token = tokens.next();
        private final CompletableFuture<Void> lost = new CompletableFuture<>();

        /** When the last command that Redis confirmed was sent: the lock lasts at least one hold time from then. */
        volatile long confirmedAt = ticker.nanos();

        Lock(String name) {
            this.key = layout.lock(name);
        }

        void lose() {
            if (held.remove(this)) {
                lost.complete(null);
            }
        }

        @Override
        public CompletionStage<Void> release() {
            held.remove(this);
            return releases.submit(List.of(this)).thenAccept(owned -> {});
        }

        @Override
        public CompletionStage<Void> lost() {
            return lost;
        }
    }
}
