package io.cacheguard.application;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.admin.NodeStatus;
import io.cacheguard.domain.outbox.Invalidation;
import io.cacheguard.domain.outbox.Outbox;
import io.cacheguard.domain.roster.Announcement;
import io.cacheguard.domain.roster.Notice;
import io.cacheguard.domain.roster.Position;
import io.cacheguard.domain.roster.Roster;
import io.cacheguard.domain.roster.RosterListener;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.time.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps this node from serving what a finished write has replaced, and owns the question of whether it may use its
 * copies and the store at all. It may while
 *
 * <ul>
 *   <li>it holds a {@link Lease}, so that writers wait for it;
 *   <li>its own writes are not {@link Undelivered};
 *   <li>and, if there is an outbox, the {@link Relay} has it covered, so that writers who are cut off wait for it too.
 * </ul>
 */
final class Coherence implements RosterListener {

    private static final Logger LOG = LoggerFactory.getLogger(CacheGuards.class);

    final Roster roster;
    final LocalState state;
    final Invalidations invalidations;
    final Duration leaseLength;

    private final Time time;
    private final Duration timeout;
    private final Acknowledgements acknowledgements;
    private final Lease lease;
    private final Delivery delivery;
    private final Undelivered undelivered;
    private final @Nullable Relay relay;

    /** Messages that come before the constructor has ended count as lost. */
    private volatile boolean started;

    Coherence(
            CacheStore store,
            Function<List<Invalidation>, CompletionStage<?>> shared,
            Optional<Outbox> outbox,
            Duration leaseLength,
            Duration timeout,
            Time time,
            Events events) {
        this.time = time;
        this.timeout = timeout;
        this.leaseLength = leaseLength;
        this.roster = store.join(this);
        this.acknowledgements = new Acknowledgements(roster.node(), leaseLength, time, events);
        this.state = new LocalState(roster, acknowledgements, events);
        this.lease = new Lease(roster, state, acknowledgements, leaseLength, time, this::afterRenewal);
        this.delivery = new Delivery(store, shared, roster, state, acknowledgements, lease);
        this.undelivered = new Undelivered(delivery);
        this.relay = outbox.isEmpty()
                ? null
                : new Relay(outbox.get(), delivery, leaseLength, Breaker.patient(timeout), time, events);
        this.invalidations = new Invalidations(delivery, lease, undelivered, relay, time, events);
        this.started = true;
        LOG.debug("This node is {} in the roster", roster.node());
        lease.keep();
    }

    /** Whatever is read after this has said yes is at least as new as every write that had returned by then. */
    boolean trusted(long now) {
        return lease.holds(now) && undelivered.none() && (relay == null || relay.covers(now));
    }

    /** Tells whether the last renewal failed, so that the store is probably out of reach. */
    boolean storeAway() {
        return lease.failing();
    }

    /** Returns a number that changes whenever the store may have become another server. */
    int connection() {
        return lease.connection();
    }

    /** Returns about what the roster's clock says now. */
    long millis() {
        return lease.clock().millisAt(time.now());
    }

    /** Tells whether the store is out of reach, and this node's lease held less than so long ago. */
    boolean cutOffForLessThan(Duration limit, long now) {
        return lease.failing() && lease.holds(now - limit.toNanos());
    }

    /** Tries for one timeout to become trusted, unless that is known to be hopeless. The stage never fails. */
    CompletionStage<?> regainTrust() {
        long now = time.now();
        if (trusted(now) || lease.failing() || !undelivered.none()) {
            return completedFuture(null);
        }
        CompletableFuture<Void> over = new CompletableFuture<>();
        Scheduler.Timer limit = time.after(timeout, () -> over.complete(null));
        // A renewal does not count if it is the one to show that the store has become another.
        CompletionStage<Void> leased = lease.holds(now)
                ? completedFuture(null)
                : lease.renew()
                        .thenCompose(_ ->
                                lease.holds(time.now()) || lease.failing() ? completedFuture(null) : lease.renew());
        Stages.always(leased.thenCompose(_ -> relay == null || lease.failing() ? leased : relay.keepUp()), () -> {
            limit.cancel();
            over.complete(null);
        });
        return over;
    }

    Optional<Trust> trust(String cache) {
        int connection = lease.connection();
        return trusted(time.now())
                ? Optional.of(new Trust(state.epoch(cache), lease.clock(), lease, connection))
                : Optional.empty();
    }

    /** Has every node's watcher of the topic hear the hash, and waits until they have. */
    CompletionStage<Void> tellAll(String topic, long hash) {
        return delivery.announce(new Notice(topic, List.of(hash)))
                .thenCompose(announced -> acknowledgements.await(announced, true));
    }

    NodeStatus status() {
        return new NodeStatus(
                roster.node(),
                trusted(time.now()),
                lease.members(),
                relay == null ? OptionalInt.empty() : OptionalInt.of(relay.backlog()));
    }

    void close() {
        lease.close();
        undelivered.close();
    }

    @Override
    public void announced(List<Announcement> announcements) {
        if (started && !state.hear(announcements)) {
            lease.fetchMissed();
        }
    }

    @Override
    public void acknowledged(String node, Position applied) {
        if (started) {
            acknowledgements.received(node, applied);
        }
    }

    @Override
    public void disconnected() {
        if (started) {
            lease.disconnected();
        }
    }

    private void afterRenewal() {
        if (!lease.failing()) {
            undelivered.retry();
        }
        if (relay != null) {
            // Only a node that reaches the store stamps, so that in a full outage nobody makes writers wait.
            if (lease.failing()) {
                relay.compact();
            } else {
                relay.keepUp();
            }
        }
    }
}
