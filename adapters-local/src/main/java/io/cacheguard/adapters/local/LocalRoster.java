package io.cacheguard.adapters.local;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.cacheguard.domain.roster.Announced;
import io.cacheguard.domain.roster.Announcement;
import io.cacheguard.domain.roster.Marking;
import io.cacheguard.domain.roster.Member;
import io.cacheguard.domain.roster.Notice;
import io.cacheguard.domain.roster.Position;
import io.cacheguard.domain.roster.Renewal;
import io.cacheguard.domain.roster.Roster;
import io.cacheguard.domain.roster.RosterListener;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** The roster of a {@link LocalStore}. Its messages arrive before their sender's call returns. */
final class LocalRoster {

    private static final long FIRST_ID = 1;

    private record Lease(long end, Position applied) {}

    private final LongSupplier nanos;
    private final Map<String, RosterListener> listeners = new ConcurrentHashMap<>();
    private final AtomicLong joined = new AtomicLong();
    private final Map<String, Lease> leases = new LinkedHashMap<>();
    private final Map<String, Long> epochs = new HashMap<>();
    private final Map<Integer, Long> marks = new HashMap<>();
    private final Deque<Announcement> log = new ArrayDeque<>();
    private Position head = new Position(FIRST_ID, 0);

    /** The time must start at 0. */
    LocalRoster(LongSupplier nanos) {
        this.nanos = nanos;
    }

    Roster join(RosterListener listener) {
        String node = "local-" + joined.incrementAndGet();
        listeners.put(node, listener);
        return new Access(node);
    }

    synchronized void beginAnew() {
        long latest =
                Stream.concat(marks.values().stream(), epochs.values().stream()).reduce(head.roster(), Math::max);
        head = new Position(Math.max(now(), latest + 1), 0);
        leases.clear();
        epochs.clear();
        marks.clear();
        log.clear();
    }

    private synchronized Renewal renew(String node, Duration lease, Position applied) {
        long now = now();
        if (!lease.isZero()) {
            leases.put(node, new Lease(now + NANOSECONDS.toMicros(lease.toNanos()), applied));
        }
        long behind = head.number() - applied.number();
        List<Announcement> missed = applied.roster() == head.roster() && behind > 0 && behind <= log.size()
                ? log.stream().skip(log.size() - behind).toList()
                : List.of();
        return new Renewal(head, now, missed, Map.copyOf(epochs), members(now));
    }

    private synchronized void leave(String node) {
        listeners.remove(node);
        leases.remove(node);
    }

    private synchronized Marking mark(long key) {
        long before = readMark(key);
        long after = Math.max(now(), before + 1);
        marks.put(Math.floorMod(key, Roster.MARKS), after);
        return new Marking(before, after);
    }

    private synchronized long readMark(long key) {
        return marks.getOrDefault(Math.floorMod(key, Roster.MARKS), head.roster());
    }

    private synchronized Announced announce(String writer, Notice notice) {
        long now = now();
        if (notice.clears()) {
            epochs.put(notice.cache(), Math.max(now, epochs.getOrDefault(notice.cache(), head.roster()) + 1));
        }
        head = head.next();
        log.add(new Announcement(head, writer, notice, epochs.getOrDefault(notice.cache(), head.roster())));
        if (log.size() > Roster.LOG_SIZE) {
            log.remove();
        }
        Optional<Duration> age = head.roster() == FIRST_ID
                ? Optional.empty()
                : Optional.of(Duration.ofNanos(1000 * (now - head.roster())));
        return new Announced(log.getLast(), members(now), age);
    }

    private List<Member> members(long now) {
        leases.values().removeIf(lease -> lease.end() <= now);
        List<Member> members = new ArrayList<>();
        leases.forEach((node, lease) ->
                members.add(new Member(node, Duration.ofNanos(1000 * (lease.end() - now)), lease.applied())));
        return members;
    }

    /** Starts after the id, so that even on a clock that stands still, no key seems to have just been written. */
    private long now() {
        return FIRST_ID + 1 + NANOSECONDS.toMicros(nanos.getAsLong());
    }

    private final class Access implements Roster {

        private final String node;

        Access(String node) {
            this.node = node;
        }

        @Override
        public String node() {
            return node;
        }

        @Override
        public CompletionStage<Renewal> renew(Duration lease, Position applied) {
            return completedFuture(LocalRoster.this.renew(node, lease, applied));
        }

        @Override
        public CompletionStage<Void> leave() {
            LocalRoster.this.leave(node);
            return completedFuture(null);
        }

        @Override
        public CompletionStage<List<Marking>> mark(List<Long> keys) {
            return completedFuture(keys.stream().map(LocalRoster.this::mark).toList());
        }

        @Override
        public CompletionStage<List<Long>> readMarks(List<Long> keys) {
            return completedFuture(keys.stream().map(LocalRoster.this::readMark).toList());
        }

        @Override
        public CompletionStage<List<Announced>> announce(List<Notice> notices) {
            List<Announced> results = notices.stream()
                    .map(notice -> LocalRoster.this.announce(node, notice))
                    .toList();
            List<Announcement> made =
                    results.stream().map(Announced::announcement).toList();
            listeners.values().forEach(listener -> listener.announced(made));
            return completedFuture(results);
        }

        @Override
        public void acknowledge(String writer, Position applied) {
            RosterListener listener = listeners.get(writer);
            if (listener != null) {
                listener.acknowledged(node, applied);
            }
        }
    }
}
