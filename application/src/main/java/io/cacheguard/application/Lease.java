package io.cacheguard.application;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.roster.Member;
import io.cacheguard.domain.roster.Position;
import io.cacheguard.domain.roster.Roster;
import io.cacheguard.domain.time.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;

/**
 * This node's lease: the time for which writers wait for it, and so the time for which it may trust what it knows.
 *
 * <p>A renewal counts only once all that it brought has been applied, and from when it was sent. So the lease ends here
 * before it ends in the roster, and whatever was announced before a writer stopped waiting is known by then.
 */
final class Lease {

    static final int RENEWALS_PER_LEASE = 4;

    /** The share of a lease that is given up in case this node's clock runs slower than the roster's. */
    private static final int MARGIN_DIVISOR = 20;

    private final Roster roster;
    private final LocalState state;
    private final Acknowledgements acknowledgements;
    private final Duration length;
    private final Time time;
    private final Runnable afterRenewal;
    private final SingleRun renewal = new SingleRun(this::renewOnce);

    private volatile long endsAt;
    private volatile RosterClock clock = new RosterClock(0, 0, 0);
    private volatile List<Member> members = List.of();
    private volatile int connection;
    private volatile boolean failing;
    private volatile boolean closed;
    private Scheduler.Timer nextRenewal = () -> {};

    Lease(
            Roster roster,
            LocalState state,
            Acknowledgements acknowledgements,
            Duration length,
            Time time,
            Runnable afterRenewal) {
        this.roster = roster;
        this.state = state;
        this.acknowledgements = acknowledgements;
        this.length = length;
        this.time = time;
        this.afterRenewal = afterRenewal;
        this.endsAt = time.now();
    }

    /** Renews now, and from now on at a steady pace. */
    void keep() {
        synchronized (this) {
            if (closed) {
                return;
            }
            nextRenewal = time.after(length.dividedBy(RENEWALS_PER_LEASE), this::keep);
        }
        renewal.join();
    }

    boolean holds(long now) {
        return now - endsAt < 0;
    }

    /** Tells whether the last renewal failed, which means that the store is probably out of reach. */
    boolean failing() {
        return failing;
    }

    RosterClock clock() {
        return clock;
    }

    /** Notes a time that the roster has passed, so that what this node begins next counts as later than its own last write. */
    synchronized void sawTime(long micros, int sentOn) {
        if (sentOn == connection) {
            clock = clock.atLeast(micros, time.now());
        }
    }

    List<Member> members() {
        Duration age = time.since(clock.sentAt());
        return members.stream()
                .map(member -> new Member(member.node(), member.lease().minus(age), member.applied()))
                .filter(member -> !member.lease().isNegative())
                .toList();
    }

    /** Changes whenever the store may have become another server. */
    int connection() {
        return connection;
    }

    CompletionStage<Void> renew() {
        return renewal.join();
    }

    void fetchMissed() {
        renewal.again();
    }

    synchronized void disconnected() {
        endsAt = time.now();
        connection = connection + 1;
    }

    void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            nextRenewal.cancel();
            disconnected();
        }
        roster.leave();
    }

    /**
     * After a failure the node first only asks. If its requests arrive and the replies do not, it would otherwise keep
     * every writer waiting for a lease that it cannot use.
     */
    private CompletionStage<?> renewOnce() {
        if (closed) {
            return completedFuture(null);
        }
        CompletionStage<?> reachable = failing ? roster.renew(Duration.ZERO, Position.NONE) : completedFuture(null);
        return reachable.thenCompose(_ -> extend()).whenComplete((_, failure) -> {
            failing = failure != null;
            afterRenewal.run();
        });
    }

    private CompletionStage<Void> extend() {
        int sentOn = connection;
        long sentAt = time.now();
        return roster.renew(length, state.applied()).thenAccept(reply -> {
            RosterClock seen = new RosterClock(reply.time(), sentAt, time.now());
            state.catchUp(reply);
            members = reply.members();
            reply.members().stream()
                    .filter(member -> member.node().equals(roster.node()))
                    .forEach(self -> count(sentOn, seen, self.lease()));
            acknowledgements.renewed(reply);
        });
    }

    private synchronized void count(int sentOn, RosterClock seen, Duration granted) {
        if (sentOn == connection && !closed) {
            clock = seen;
            endsAt = seen.sentAt()
                    + granted.minus(granted.dividedBy(MARGIN_DIVISOR)).toNanos();
        }
    }
}
