package io.cacheguard.spring.operations;

import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.event.CacheEvent.Backend;
import io.cacheguard.domain.event.CacheListener;
import io.cacheguard.domain.time.Ticker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Counts this node's events for the meters, the health indicator and the endpoint. It needs no other bean, so whatever
 * a meter registry needs may itself use a cache.
 */
final class Statistics implements CacheListener {
    final Counters<NodeCount> node = new Counters<>(NodeCount.class);
    final Counters<Backend> outages = new Counters<>(Backend.class);

    private final long start = Ticker.system().nanos();
    private final Set<Backend> away = ConcurrentHashMap.newKeySet();
    private final Map<String, CacheCounts> caches = new ConcurrentHashMap<>();
    private final List<CacheCounts> defined = new ArrayList<>();
    private final List<Consumer<CacheCounts>> followers = new ArrayList<>();

    /** What is counted for the node as a whole. */
    enum NodeCount {
        MISSED_ACKNOWLEDGEMENTS,
        COPIES_DROPPED,
        RELAYED_ROWS
    }

    /** Every near hit comes through here, so the method is kept small enough to be inlined. */
    @Override
    public void on(CacheEvent event) {
        if (event instanceof CacheEvent.Answered answered) {
            of(answered.cache()).answers.increment(answered.source());
        } else {
            count(event);
        }
    }

    CacheCounts of(String cache) {
        CacheCounts known = caches.get(cache);
        return known != null ? known : caches.computeIfAbsent(cache, CacheCounts::new);
    }

    /** Gives the follower each cache once: those there are now, and the others as they are defined. */
    synchronized void follow(Consumer<CacheCounts> follower) {
        followers.add(follower);
        defined.forEach(follower);
    }

    Duration uptime() {
        return Duration.ofNanos(Ticker.system().nanos() - start);
    }

    boolean isUp(Backend backend) {
        return !away.contains(backend);
    }

    private synchronized void define(CacheCounts cache) {
        defined.add(cache);
        followers.forEach(follower -> follower.accept(cache));
    }

    private void count(CacheEvent event) {
        switch (event) {
            case CacheEvent.Loaded load -> of(load.cache()).loaded(Count.LOADS, load.took());
            case CacheEvent.Filled fill -> increment(fill.cache(), Count.FILLS);
            case CacheEvent.Invalidated write -> of(write.cache()).invalidated(write.delivered(), write.took());
            case CacheEvent.LoadFailed load -> of(load.cache()).loaded(Count.FAILED_LOADS, load.took());
            case CacheEvent.Shed load -> increment(load.cache(), Count.SHED_LOADS);
            case CacheEvent.LoadOverdue load -> increment(load.cache(), Count.OVERDUE_LOADS);
            case CacheEvent.LockContended lock -> increment(lock.cache(), Count.LOCK_WAITS);
            case CacheEvent.LockLost lock -> increment(lock.cache(), Count.LOST_LOCKS);
            case CacheEvent.FillRefused fill -> increment(fill.cache(), Count.REFUSED_FILLS);
            case CacheEvent.ValueRefused value -> increment(value.cache(), Count.REFUSED_VALUES);
            case CacheEvent.FilterBuilt filter -> increment(filter.cache(), Count.FILTER_BUILDS);
            case CacheEvent.Waited wait -> of(wait.cache()).took(CacheCounts.Timed.WAIT, wait.took());
            case CacheEvent.Audited audit -> of(audit.cache()).audited(audit.mismatch());
            case CacheEvent.Defined definition -> define(of(definition.cache()));
            default -> countForNode(event);
        }
    }

    private void countForNode(CacheEvent event) {
        if (event instanceof CacheEvent.AcknowledgementMissed) {
            node.increment(NodeCount.MISSED_ACKNOWLEDGEMENTS);
        } else if (event instanceof CacheEvent.CopiesDropped) {
            node.increment(NodeCount.COPIES_DROPPED);
        } else if (event instanceof CacheEvent.Relayed relayed) {
            node.add(NodeCount.RELAYED_ROWS, relayed.rows());
        } else if (event instanceof CacheEvent.OutageBegan outage) {
            away.add(outage.backend());
            outages.increment(outage.backend());
        } else if (event instanceof CacheEvent.OutageEnded outage) {
            away.remove(outage.backend());
        }
    }

    private void increment(String cache, Count count) {
        of(cache).counts.increment(count);
    }
}
