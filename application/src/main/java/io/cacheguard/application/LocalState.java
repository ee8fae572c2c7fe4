package io.cacheguard.application;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.outbox.Invalidation;
import io.cacheguard.domain.roster.Announcement;
import io.cacheguard.domain.roster.Notice;
import io.cacheguard.domain.roster.Position;
import io.cacheguard.domain.roster.Renewal;
import io.cacheguard.domain.roster.Roster;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;

/** What this node knows from the roster's log, which it applies strictly in order: the epochs, and which copies are good. */
final class LocalState {

    private record Epochs(long roster, Map<String, Long> cleared) {}

    /**
     * What a cache keeps on this node besides its copies' versions.
     *
     * @param written hears each key's hash, before its copies are dropped
     * @param reset drops everything; it runs after the cache's epoch has changed, never before
     */
    record Watcher(LongConsumer written, Runnable reset) {

        static final Watcher NONE = new Watcher(hash -> {}, () -> {});
    }

    final KeyVersions versions = new KeyVersions();

    private final Roster roster;
    private final Acknowledgements acknowledgements;
    private final Events events;
    private final Map<String, Watcher> watchers = new ConcurrentHashMap<>();
    private volatile Epochs epochs = new Epochs(0, Map.of());
    private volatile Position applied = Position.NONE;

    LocalState(Roster roster, Acknowledgements acknowledgements, Events events) {
        this.roster = roster;
        this.acknowledgements = acknowledgements;
        this.events = events;
    }

    void watch(String cache, Watcher watcher) {
        watchers.put(cache, watcher);
    }

    /** Drops this node's copies for a write of its own that could not be announced. */
    void dropCopies(Invalidation invalidation) {
        if (invalidation.all()) {
            watchers.getOrDefault(invalidation.cache(), Watcher.NONE).reset().run();
        }
        invalidation
                .keys()
                .forEach(text -> versions.advance(KeyVersions.hash(new CacheKey(invalidation.cache(), text))));
    }

    long epoch(String cache) {
        Epochs known = epochs;
        return known.cleared().getOrDefault(cache, known.roster());
    }

    Position applied() {
        return applied;
    }

    /** Applies and acknowledges those announcements that come next. Returns false if some are missing before others. */
    boolean hear(List<Announcement> announcements) {
        Set<String> writers = new LinkedHashSet<>();
        boolean complete = true;
        Position reached;
        synchronized (this) {
            for (Announcement announcement : announcements) {
                if (announcement.position().equals(applied.next())) {
                    apply(announcement);
                    writers.add(announcement.writer());
                }
                complete &= applied.reaches(announcement.position());
            }
            reached = applied;
        }
        if (!writers.isEmpty()) {
            writers.remove(roster.node());
            writers.forEach(writer -> roster.acknowledge(writer, reached));
            acknowledgements.received(roster.node(), reached);
        }
        return complete;
    }

    /** Applies all that the node has missed, or drops everything if the log does not reach back. */
    void catchUp(Renewal renewal) {
        hear(renewal.missed());
        boolean joining = applied.equals(Position.NONE);
        if (skipTo(renewal)) {
            acknowledgements.received(roster.node(), renewal.head());
            if (!joining) {
                events.publish(new CacheEvent.CopiesDropped());
            }
        }
    }

    private synchronized boolean skipTo(Renewal renewal) {
        if (applied.reaches(renewal.head())) {
            return false;
        }
        epochs = new Epochs(renewal.head().roster(), Map.copyOf(renewal.epochs()));
        watchers.values().forEach(watcher -> watcher.reset().run());
        applied = renewal.head();
        return true;
    }

    private void apply(Announcement announcement) {
        Notice notice = announcement.notice();
        Watcher watcher = watchers.getOrDefault(notice.cache(), Watcher.NONE);
        if (notice.clears()) {
            Map<String, Long> cleared = new HashMap<>(epochs.cleared());
            cleared.put(notice.cache(), announcement.epoch());
            epochs = new Epochs(epochs.roster(), cleared);
            watcher.reset().run();
        }
        for (long hash : notice.keys()) {
            watcher.written().accept(hash);
            versions.advance(hash);
        }
        applied = announcement.position();
    }
}
