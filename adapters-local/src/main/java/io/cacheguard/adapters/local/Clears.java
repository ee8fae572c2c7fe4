package io.cacheguard.adapters.local;

import static io.cacheguard.adapters.local.KeyState.NEVER;

import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.SharedStore;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;

/** The recent clears of shared keys, each with the time at which it ended or will be given up. Used under the store's lock. */
final class Clears {

    /** Not a writer, so no clear is its own. */
    static final long NOBODY = 0;

    private static final int MAX_CLEARS = 1000;

    private record Clear(long writer, String prefix) {}

    private final SequencedMap<Clear, Long> ends = new LinkedHashMap<>();
    private long allCleared = NEVER;

    void add(long writer, String prefix, long now, long end) {
        ends.values().removeIf(other -> now - other >= SharedStore.MEMORY.toNanos());
        ends.putLast(new Clear(writer, prefix), end);
        if (ends.size() > MAX_CLEARS) {
            assumeAllCleared(ends.pollFirstEntry().getValue());
        }
    }

    /** Stands in for a change that there is no room to remember. */
    void assumeAllCleared(long end) {
        allCleared = Math.max(allCleared, end);
    }

    /** Returns the latest end of a clear of the key that is not the writer's own. It is in the future while one runs. */
    long lastEnd(SharedKey key, long writer) {
        return lastEnd(key, writer, Long.MAX_VALUE);
    }

    /** Like {@link #lastEnd(SharedKey, long)}, but without the clears that end after a time. */
    long lastEnd(SharedKey key, long writer, long upTo) {
        long last = allCleared <= upTo ? allCleared : NEVER;
        for (Map.Entry<Clear, Long> entry : ends.entrySet()) {
            Clear clear = entry.getKey();
            if (entry.getValue() <= upTo
                    && clear.writer() != writer
                    && key.text().startsWith(clear.prefix())) {
                last = Math.max(last, entry.getValue());
            }
        }
        return last;
    }
}
