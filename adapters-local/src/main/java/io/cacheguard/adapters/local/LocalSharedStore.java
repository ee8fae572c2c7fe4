package io.cacheguard.adapters.local;

import static io.cacheguard.adapters.local.Clears.NOBODY;
import static io.cacheguard.adapters.local.KeyState.NEVER;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.cacheguard.adapters.local.KeyState.Load;
import io.cacheguard.adapters.local.SharedValues.Entry;
import io.cacheguard.domain.BackendException;
import io.cacheguard.domain.Subscription;
import io.cacheguard.domain.store.Claim;
import io.cacheguard.domain.store.Claimed;
import io.cacheguard.domain.store.Fill;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.SharedStore;
import io.cacheguard.domain.store.SharedValue;
import io.cacheguard.domain.store.Ticket;
import io.cacheguard.domain.time.Ticker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Shared entries in this process's heap. Each listener may be another node. Holders are not tracked: every listener hears of
 * every write before the write returns.
 *
 * <p>A read takes no lock. Every other operation is one {@link Step} under the store's lock, and calls the listeners after it.
 * Times are nanoseconds since the store was made. A write at the very time that a caller names counts as overlapping.
 */
final class LocalSharedStore implements SharedStore {

    /** The states of the keys get one part in so many of the bound, and the values get the rest. */
    private static final int PARTS = 8;

    private static final CompletionStage<Void> DONE = completedFuture(null);

    private final Ticker ticker;
    private final long start;
    private final Object lock = new Object();
    private final Clears clears = new Clears();
    private final KeyStates states;
    private final SharedValues values;
    private final List<Listener> listeners = new CopyOnWriteArrayList<>();

    /** A sweep cannot find these keys any more, so their near copies are dropped with their values. */
    private final Queue<SharedKey> displaced = new ConcurrentLinkedQueue<>();

    private long lastStamp;

    LocalSharedStore(long maxBytes, Ticker ticker) {
        this.ticker = ticker;
        this.start = ticker.nanos();
        this.states = new KeyStates(maxBytes / PARTS, clears);
        this.values = new SharedValues(maxBytes - maxBytes / PARTS, this::now, displaced::add);
    }

    @Override
    public CompletionStage<Void> probe() {
        return DONE;
    }

    @Override
    public CompletionStage<Optional<Found>> read(SharedKey key, Duration idleTtl, Duration copyFor) {
        if (idleTtl.isPositive()) {
            values.prolong(key, idleTtl);
        }
        long now = now();
        return completedFuture(Optional.ofNullable(values.current(key)).map(entry -> {
            Duration left = Duration.ofNanos(entry.expires() - now);
            return new Found(entry.value(), copyFor.compareTo(left) < 0 ? copyFor : left);
        }));
    }

    @Override
    public CompletionStage<Claimed> claim(Claim claim) {
        return completedFuture(run(claim.key(), step -> step.claim(claim)));
    }

    @Override
    public CompletionStage<Void> renew(SharedKey key, Ticket ticket, Duration lead) {
        return run(key, step -> {
            step.renew(ticket, lead);
            return DONE;
        });
    }

    @Override
    public CompletionStage<Filled> fill(Fill fill) {
        return completedFuture(run(fill.key(), step -> step.fill(fill)));
    }

    @Override
    public CompletionStage<Void> stage(Fill fill, long writer) {
        return run(fill.key(), step -> {
            step.stage(fill, writer);
            return DONE;
        });
    }

    @Override
    public CompletionStage<Void> release(SharedKey key, Ticket ticket) {
        return run(key, step -> {
            step.release(ticket);
            return DONE;
        });
    }

    @Override
    public CompletionStage<List<Written>> write(List<Write> writes, long writer) {
        List<Written> results = new ArrayList<>(writes.size());
        for (Write write : writes) {
            Optional<Written> result = run(write.key(), step -> switch (write) {
                case Evict evict -> Optional.of(step.evict(writer, evict.spare()));
                case Pause pause -> Optional.of(step.pause(writer, pause.begins()));
                case Put put -> Optional.of(step.put(put, writer));
                case Stage stage -> Optional.of(step.stage(stage, writer));
                case Confirm confirm -> Optional.of(step.confirm(confirm.put(), writer));
                case Withdraw _ -> Optional.of(step.withdraw(writer));
                case PutIfAbsent put -> step.putIfAbsent(put, writer);
            });
            if (result.isEmpty()) {
                return failedFuture(new BackendException("The value is larger than the local store's maximum size"));
            }
            results.add(result.get());
        }
        return completedFuture(results);
    }

    @Override
    public CompletionStage<Void> fence(SharedKey pattern, long writer, boolean running) {
        synchronized (lock) {
            long now = now();
            clears.add(writer, pattern.literalPrefix(), now, running ? now + LONGEST_PAUSE.toNanos() : stamp(now));
        }
        return DONE;
    }

    @Override
    public CompletionStage<Written> sweep(SharedKey pattern, int batch, long writer, Spare spare) {
        boolean existed = false;
        for (SharedKey key : values.keys(new Glob(pattern.text()))) {
            existed |= run(key, step -> step.evict(writer, spare)).existed();
        }
        reportDisplaced();
        return completedFuture(new Written(existed, null, DONE));
    }

    @Override
    public Subscription listen(Listener listener) {
        listeners.add(listener);
        return () -> listeners.remove(listener);
    }

    /** Loses every value and ticket. */
    void flush() {
        synchronized (lock) {
            values.clear();
            states.clear();
        }
    }

    private <T> T run(SharedKey key, Function<Step, T> operation) {
        List<Consumer<Listener>> events = new ArrayList<>();
        T result;
        synchronized (lock) {
            long now = now();
            result = states.update(key, now, state -> operation.apply(new Step(key, state, now, events)));
        }
        events.forEach(listeners::forEach);
        reportDisplaced();
        return result;
    }

    private void reportDisplaced() {
        for (SharedKey key = displaced.poll(); key != null; key = displaced.poll()) {
            for (Listener listener : listeners) {
                listener.written(key);
            }
        }
    }

    private long now() {
        return ticker.nanos() - start;
    }

    /** Returns the time, moved on if need be, so that tickets and clears keep their order while a test's ticker stands still. */
    private long stamp(long now) {
        lastStamp = Math.max(lastStamp + 1, now);
        return lastStamp;
    }

    /** One operation on one key at one time. */
    private final class Step {
        private final SharedKey key;
        private final KeyState state;
        private final long now;
        private final long stamp;
        private final List<Consumer<Listener>> events;
        private final @Nullable Entry entry;

        Step(SharedKey key, KeyState state, long now, List<Consumer<Listener>> events) {
            this.key = key;
            this.state = state;
            this.now = now;
            this.stamp = stamp(now);
            this.events = events;
            this.entry = values.current(key);
        }

        Claimed claim(Claim claim) {
            SharedValue value = entry == null ? null : entry.value();
            long lastWrite = state.writes.last();
            Duration sinceWrite = remembered(lastWrite) ? Duration.ofNanos(now - lastWrite) : null;
            if (value != null && !claim.replacing()) {
                return new Claimed(value, null, false, null, null, Duration.ZERO, sinceWrite);
            }
            Load load = joinLoad();
            Duration ledFor = now < load.ledUntil ? Duration.ofNanos(now - load.ledFrom) : null;
            boolean leads = ledFor == null && claim.lead().isPositive();
            if (leads) {
                load.ledFrom = now;
                load.ledUntil = now + claim.lead().toNanos();
            }
            Entry expired = value == null && claim.keptFor().isPositive() ? values.kept(key) : null;
            return new Claimed(
                    value,
                    load.ticket,
                    leads,
                    ledFor,
                    expired == null ? null : expired.value(),
                    Duration.ofNanos(expired == null ? 0 : Math.max(0, now - expired.expires())),
                    sinceWrite);
        }

        void renew(Ticket ticket, Duration lead) {
            Load load = state.load;
            if (load != null && load.ticket.equals(ticket) && usable(load) && !cleared(load)) {
                prolong(load);
                if (lead.isPositive() && load.ledFrom != NEVER) {
                    load.ledUntil = now + lead.toNanos();
                }
            }
        }

        Filled fill(Fill fill) {
            Load load = state.load;
            if (load == null || !load.ticket.equals(fill.ticket())) {
                return Filled.REFUSED;
            }
            revoke();
            if (!mayFill(load, fill)) {
                return Filled.REFUSED;
            }
            SharedValue value = new SharedValue(fill.bytes(), fill.note(), false, false);
            return values.store(key, value, NOBODY, ttl(fill.bytes(), fill.ttl()), fill.keepFor())
                    ? Filled.STORED
                    : Filled.FULL;
        }

        void stage(Fill fill, long writer) {
            Load load = state.load;
            if (entry == null && load != null && load.ticket.equals(fill.ticket()) && mayFill(load, fill)) {
                values.store(
                        key,
                        new SharedValue(fill.bytes(), fill.note(), false, true),
                        writer,
                        fill.ttl(),
                        Duration.ZERO);
                Entry staged = values.current(key);
                load.replaces = staged == null ? 0 : staged.version();
            }
        }

        private boolean mayFill(Load load, Fill fill) {
            long from = fill.dataFrom().orElse(start) - start;
            return usable(load)
                    && !cleared(load)
                    && now >= state.pausedUntil()
                    && (fill.dataFrom().isEmpty()
                            || (remembered(from) && !overlaps(state.writes.last(), from, NOBODY)));
        }

        void release(Ticket ticket) {
            Load load = state.load;
            if (load != null && load.ticket.equals(ticket)) {
                signal(true);
                load.ledFrom = NEVER;
                load.ledUntil = NEVER;
                state.load = load.claimedAgain ? load : null;
            }
        }

        Written evict(long writer, Spare spare) {
            if (entry == null
                    || spare == Spare.NOTHING
                    || entry.writer() == NOBODY
                    || (spare == Spare.OWN && entry.writer() != writer)) {
                values.remove(key);
            }
            state.evictions.add(writer, now);
            return written(writer);
        }

        Written pause(long writer, boolean begins) {
            if (begins) {
                state.beginPause(writer, now, now + LONGEST_PAUSE.toNanos());
            } else {
                state.endPause(writer);
            }
            revoke();
            return new Written(entry != null, null, DONE);
        }

        Written put(Put put, long writer) {
            boolean evicted = put.begun().isPresent()
                    && overlaps(state.evictions.lastNotBy(writer), put.begun().getAsLong() - start, writer);
            SharedValue value = new SharedValue(put.bytes(), put.note(), doubtful(put, writer), false);
            if (evicted || !values.store(key, value, writer, ttl(put.bytes(), put.ttl()), Duration.ZERO)) {
                values.remove(key);
            }
            return written(writer);
        }

        Written stage(Stage stage, long writer) {
            values.remove(key);
            values.store(
                    key, new SharedValue(stage.bytes(), stage.note(), false, true), writer, stage.ttl(), Duration.ZERO);
            return written(writer);
        }

        Written confirm(Put put, long writer) {
            if (entry == null) {
                return written(writer);
            } else if (Arrays.equals(entry.value().bytes(), put.bytes())
                    || entry.writer() == NOBODY
                    || !state.writes.wasLastBy(entry.writer())) {
                return put(put, writer);
            }
            values.doubt(key);
            return written(writer);
        }

        Written withdraw(long writer) {
            if (entry == null || entry.writer() != writer) {
                return new Written(false, null, DONE);
            }
            values.remove(key);
            return written(writer);
        }

        /** Staged bytes keep the time that they have left. */
        private Duration ttl(byte[] bytes, Duration asked) {
            return entry != null
                            && entry.value().provisional()
                            && Arrays.equals(entry.value().bytes(), bytes)
                    ? Duration.ofNanos(entry.expires() - now)
                    : asked;
        }

        /** Returns nothing if the value is too large. */
        Optional<Written> putIfAbsent(PutIfAbsent put, long writer) {
            if (entry != null) {
                return Optional.of(new Written(true, entry.value().bytes(), DONE));
            }
            return values.store(
                            key,
                            new SharedValue(put.bytes(), put.note(), false, false),
                            writer,
                            put.ttl(),
                            Duration.ZERO)
                    ? Optional.of(written(writer))
                    : Optional.empty();
        }

        private boolean doubtful(Put put, long writer) {
            if (put.begun().isEmpty()) {
                return false;
            }
            if (put.dataFrom().isEmpty()) {
                return true;
            }
            long from = put.dataFrom().getAsLong() - start;
            boolean repeats = entry != null
                    && !entry.value().doubtful()
                    && !entry.value().provisional()
                    && Arrays.equals(entry.value().bytes(), put.bytes());
            return !remembered(from) || (overlaps(state.writes.lastNotBy(writer), from, writer) && !repeats);
        }

        /** Tells whether the key's last change, or a clear that is not the writer's own, came at a time or after it. */
        private boolean overlaps(long lastChange, long from, long writer) {
            return Math.max(lastChange, clears.lastEnd(key, writer)) >= from;
        }

        private boolean remembered(long time) {
            return time > now - MEMORY.toNanos();
        }

        /** A clear that is still running does not end a ticket, so that those who claim meanwhile share one. */
        private Load joinLoad() {
            Load load = state.load;
            if (load != null && usable(load) && clears.lastEnd(key, NOBODY, stamp) <= load.checkedAt) {
                load.claimedAgain = true;
                return prolong(load);
            }
            revoke();
            state.load = new Load(new Ticket(Long.toString(stamp)), version());
            return prolong(state.load);
        }

        private Load prolong(Load load) {
            load.checkedAt = stamp;
            load.ends = now + MEMORY.toNanos();
            return load;
        }

        private boolean usable(Load load) {
            return now < load.ends && load.replaces == version();
        }

        private boolean cleared(Load load) {
            return clears.lastEnd(key, NOBODY) > load.checkedAt;
        }

        private long version() {
            return entry == null ? 0 : entry.version();
        }

        private Written written(long writer) {
            revoke();
            state.writes.add(writer, now);
            events.add(listener -> listener.written(key));
            return new Written(entry != null, null, DONE);
        }

        private void revoke() {
            signal(false);
            state.load = null;
        }

        private void signal(boolean released) {
            Load load = state.load;
            if (load != null && load.claimedAgain) {
                events.add(listener -> listener.signalled(key, load.ticket, released));
            }
        }
    }
}
