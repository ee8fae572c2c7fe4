package io.cacheguard.adapters.local;

import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.SharedStore;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.Function;

/** The states of the shared keys that were used lately, within a bound of bytes. Only the holder of the store's lock uses it. */
final class KeyStates {

    /** About what the JVM spends on one state besides its key's text. */
    private static final long OVERHEAD_BYTES = 384;

    private final SequencedMap<SharedKey, KeyState> byLastUse = new LinkedHashMap<>();
    private final long maxBytes;
    private final Clears clears;
    private long bytes;

    KeyStates(long maxBytes, Clears clears) {
        this.maxBytes = maxBytes;
        this.clears = clears;
    }

    <T> T update(SharedKey key, long now, Function<KeyState, T> change) {
        KeyState state = byLastUse.remove(key);
        if (state == null) {
            state = new KeyState();
        } else {
            bytes -= size(key);
        }
        T result = change.apply(state);
        trim(now);
        if (!state.isBlank()) {
            state.usedAt = now;
            byLastUse.put(key, state);
            bytes += size(key);
        }
        return result;
    }

    void clear() {
        byLastUse.clear();
        bytes = 0;
    }

    /** A write or pause that has to be forgotten early goes on to count for every key, so no overlap is missed. */
    private void trim(long now) {
        while (!byLastUse.isEmpty()) {
            Map.Entry<SharedKey, KeyState> oldest = byLastUse.firstEntry();
            KeyState state = oldest.getValue();
            if (now - state.usedAt < SharedStore.MEMORY.toNanos()) {
                if (bytes <= maxBytes) {
                    return;
                }
                clears.assumeAllCleared(Math.max(state.writes.last(), state.pausedUntil()));
            }
            byLastUse.remove(oldest.getKey());
            bytes -= size(oldest.getKey());
        }
    }

    private static long size(SharedKey key) {
        return OVERHEAD_BYTES + key.text().length();
    }
}
