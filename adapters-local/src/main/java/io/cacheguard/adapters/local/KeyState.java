package io.cacheguard.adapters.local;

import io.cacheguard.domain.store.Ticket;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What is known of one shared key besides its value. Only the holder of the store's lock uses it. */
final class KeyState {

    static final long NEVER = Long.MIN_VALUE;

    /** The load that holds the key's ticket. */
    static final class Load {
        final Ticket ticket;

        /** The version of the value that the key held when the ticket was made, or that was staged under it. */
        long replaces;

        /** No clear had ended between the making of the ticket and this time. */
        long checkedAt;

        long ends;
        boolean claimedAgain;
        long ledFrom = NEVER;
        long ledUntil = NEVER;

        Load(Ticket ticket, long replaces) {
            this.ticket = ticket;
            this.replaces = replaces;
        }
    }

    /** Enough of a series of changes to tell any writer when another last made one. */
    static final class History {
        private long last = NEVER;
        private long lastWriter;
        private long lastByAnother = NEVER;

        void add(long writer, long now) {
            lastByAnother = lastNotBy(writer);
            lastWriter = writer;
            last = now;
        }

        long last() {
            return last;
        }

        boolean wasLastBy(long writer) {
            return writer == lastWriter;
        }

        long lastNotBy(long writer) {
            return writer == lastWriter ? lastByAnother : last;
        }
    }

    final History writes = new History();
    final History evictions = new History();
    private final Map<Long, Long> pauseEnds = new HashMap<>();

    @Nullable
    Load load;

    long usedAt;

    void beginPause(long writer, long now, long end) {
        pauseEnds.values().removeIf(other -> other <= now);
        pauseEnds.put(writer, end);
    }

    void endPause(long writer) {
        pauseEnds.remove(writer);
    }

    long pausedUntil() {
        return pauseEnds.values().stream().max(Long::compare).orElse(NEVER);
    }

    boolean isBlank() {
        return load == null && pauseEnds.isEmpty() && writes.last() == NEVER;
    }
}
