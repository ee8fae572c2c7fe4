package io.cacheguard.application;

import io.cacheguard.domain.event.CacheEvent;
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

/** What this node knows from the roster's log, which it applies strictly in order: the epochs, and which copies are good. */
final class LocalState {

    private record Epochs(long roster, Map<String, Long> cleared) {}

    final KeyVersions versions = new KeyVersions();

    private final Roster roster;
    private final Acknowledgements acknowledgements;
    private final Events events;
    private final Map<String, Runnable> dropCopies = new ConcurrentHashMap<>();
    private volatile Epochs epochs = new Epochs(0, Map.of());
    private volatile Position applied = Position.NONE;

    LocalState(Roster roster, Acknowledgements acknowledgements, Events events) {
        this.roster = roster;
        this.acknowledgements = acknowledgements;
        this.events = events;
    }

    /** Registers what drops all of a cache's copies. It runs after the cache's epoch has changed, never before. */
    void onClear(String cache, Runnable drop) {
        dropCopies.put(cache, drop);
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
        dropCopies.values().forEach(Runnable::run);
        applied = renewal.head();
        return true;
    }

    private void apply(Announcement announcement) {
        Notice notice = announcement.notice();
        if (notice.clears()) {
            Map<String, Long> cleared = new HashMap<>(epochs.cleared());
            cleared.put(notice.cache(), announcement.epoch());
            epochs = new Epochs(epochs.roster(), cleared);
            dropCopies.getOrDefault(notice.cache(), () -> {}).run();
        }
        notice.keys().forEach(versions::advance);
        applied = announcement.position();
    }
}
