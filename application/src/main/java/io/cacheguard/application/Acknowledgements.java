package io.cacheguard.application;

import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.roster.Announced;
import io.cacheguard.domain.roster.Position;
import io.cacheguard.domain.roster.Renewal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets a writer wait until each node has applied its announcement, or the lease that the node then held is over. */
final class Acknowledgements {

    private static final Logger LOG = LoggerFactory.getLogger(CacheGuards.class);

    /** Stands for the nodes that may still hold a lease from a roster that was lost. It is no node's name. */
    private static final String FORMER_MEMBERS = " ";

    private final String self;
    private final Duration lease;
    private final Time time;
    private final Events events;

    /** An acknowledgement can overtake the reply to the announcement, so the latest of each member is kept. */
    private final Map<String, Position> acknowledged = new HashMap<>();

    private final Set<Wait> waits = new LinkedHashSet<>();
    private volatile String lastMissed = "";

    private static final class Wait {

        final Position position;
        final Map<String, Long> leaseEnds = new LinkedHashMap<>();
        final CompletableFuture<Void> over = new CompletableFuture<>();

        Wait(Position position) {
            this.position = position;
        }
    }

    Acknowledgements(String self, Duration lease, Time time, Events events) {
        this.self = self;
        this.lease = lease;
        this.time = time;
        this.events = events;
    }

    /** Ends within one lease, and never fails. This node is always waited for, the others only if asked. */
    CompletionStage<Void> await(Announced announced, boolean everyone) {
        Wait wait = new Wait(announced.announcement().position());
        long now = time.now();
        if (everyone) {
            announced
                    .members()
                    .forEach(member -> wait.leaseEnds.put(
                            member.node(), now + member.lease().toNanos()));
            announced
                    .rosterAge()
                    .filter(age -> age.compareTo(lease) < 0)
                    .ifPresent(age -> wait.leaseEnds.put(
                            FORMER_MEMBERS, now + lease.minus(age).toNanos()));
        }
        wait.leaseEnds.put(self, now + lease.toNanos());
        settle(() -> {
            wait.leaseEnds
                    .keySet()
                    .removeIf(node ->
                            acknowledged.getOrDefault(node, Position.NONE).reaches(wait.position));
            waits.add(wait);
        });
        setTimer(wait);
        return wait.over;
    }

    void received(String node, Position applied) {
        settle(() -> note(node, applied));
    }

    /** Makes up for lost messages: the roster knows how far each member has got, and who has left. */
    void renewed(Renewal renewal) {
        Set<String> present = new HashSet<>(Set.of(self, FORMER_MEMBERS));
        renewal.members().forEach(member -> present.add(member.node()));
        settle(() -> {
            acknowledged.keySet().retainAll(present);
            renewal.members().forEach(member -> note(member.node(), member.applied()));
            waits.stream()
                    .filter(wait -> renewal.head().reaches(wait.position))
                    .forEach(wait -> wait.leaseEnds.keySet().retainAll(present));
        });
    }

    private void note(String node, Position applied) {
        acknowledged.merge(node, applied, (known, heard) -> known.reaches(heard) ? known : heard);
        for (Wait wait : waits) {
            if (applied.reaches(wait.position)) {
                wait.leaseEnds.remove(node);
            }
        }
    }

    private void setTimer(Wait wait) {
        long now = time.now();
        OptionalLong delay;
        synchronized (this) {
            delay = wait.leaseEnds.values().stream().mapToLong(end -> end - now).min();
        }
        delay.ifPresent(nanos -> time.unlessDone(wait.over, Duration.ofNanos(nanos), () -> expire(wait, now + nanos)));
    }

    private void expire(Wait wait, long until) {
        List<String> missed = new ArrayList<>();
        synchronized (this) {
            wait.leaseEnds.forEach((node, end) -> {
                if (end - until <= 0) {
                    missed.add(node);
                }
            });
        }
        missed.stream().filter(node -> !node.equals(FORMER_MEMBERS)).forEach(this::report);
        settle(() -> missed.forEach(wait.leaseEnds::remove));
        setTimer(wait);
    }

    private void report(String node) {
        if (!node.equals(lastMissed)) {
            lastMissed = node;
            LOG.warn("Node {} did not acknowledge a write, which had to wait for that node's lease to end", node);
        }
        events.publish(new CacheEvent.AcknowledgementMissed(node));
    }

    /** Makes the change under the lock, and then, outside it, ends the waits that have nobody left to wait for. */
    private void settle(Runnable change) {
        List<Wait> over = new ArrayList<>();
        synchronized (this) {
            change.run();
            waits.removeIf(wait -> wait.leaseEnds.isEmpty() && over.add(wait));
        }
        over.forEach(wait -> wait.over.complete(null));
    }
}
