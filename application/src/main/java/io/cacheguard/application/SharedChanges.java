package io.cacheguard.application;

import io.cacheguard.application.SharedChange.Clear;
import io.cacheguard.application.SharedChange.Evict;
import io.cacheguard.application.SharedChange.Put;
import io.cacheguard.application.SharedChange.Target;
import io.cacheguard.domain.store.SharedKey;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Changes that wait for a commit or for the store: the last of each key, in order. Past a bound, a put gives way to an eviction,
 * and an eviction to a clear of its cache. Not thread-safe.
 */
final class SharedChanges {
    private static final Logger LOG = LoggerFactory.getLogger(CacheGuards.class);
    static final int MAX_KEYS = 100_000;
    private static final int MAX_CLEARS = 1000;
    private static final long MAX_BYTES = 64L << 20;

    private final SequencedMap<SharedKey, SharedChange> keys = new LinkedHashMap<>();
    private final Map<SharedKey, SharedChange> clears = new LinkedHashMap<>();
    private long bytes;
    private boolean lossLogged;

    /** Returns what is left of the changes when the later ones have replaced the earlier. */
    static List<SharedChange> netOf(List<SharedChange> changes) {
        SharedChanges net = new SharedChanges();
        changes.forEach(net::add);
        return net.list();
    }

    void add(SharedChange change) {
        Target target = change.target();
        if (change instanceof Clear && (clears.size() < MAX_CLEARS || clears.containsKey(target.key()))) {
            String prefix = target.key().literalPrefix();
            keys.replaceAll((key, earlier) -> key.text().startsWith(prefix) ? without(earlier) : earlier);
            clears.put(target.key(), change);
        } else if (!(change instanceof Clear) && (keys.size() < MAX_KEYS || keys.containsKey(target.key()))) {
            SharedChange kept = bytes + size(change) > MAX_BYTES ? new Evict(target, false) : change;
            bytes += size(kept) - size(keys.putLast(target.key(), kept));
        } else if (!target.prefix().isEmpty()) {
            SharedKey all = SharedDelivery.everythingUnder(target.prefix());
            clears.put(all, new Clear(target.with(all), SharedDelivery.SCAN_BATCH, false));
        } else if (!lossLogged) {
            lossLogged = true;
            LOG.error(
                    "More than {} writes are pending, and cache '{}' has no key prefix to clear instead. Clear it by hand.",
                    MAX_KEYS,
                    target.cache().name());
        }
    }

    /**
     * Adds a change that has not reached the store. A repeat spares values, so it must not take the place of a change that is still to
     * remove or store one. That change is renewed instead, in case it is being delivered just now.
     */
    void addUndelivered(SharedChange change) {
        Target target = change.target();
        SharedChange earlier = (change instanceof Clear ? clears : keys).get(target.key());
        switch (change) {
            case Evict evict
            when evict.repeated() && earlier instanceof Put put ->
                add(new Put(put.target(), put.bytes(), put.ttl(), put.times()));
            case Evict evict
            when evict.repeated() && earlier instanceof Evict first -> add(new Evict(target, first.repeated()));
            case Clear clear
            when clear.repeated() && (earlier != null || clears.size() < MAX_CLEARS) ->
                clears.put(
                        target.key(),
                        new Clear(target, clear.batch(), !(earlier instanceof Clear first) || first.repeated()));
            default -> add(change);
        }
    }

    void remove(SharedKey key) {
        bytes -= size(keys.remove(key));
    }

    /** Removes a change that has been delivered, unless a later one has replaced it. */
    @SuppressWarnings("ReferenceEquality") // An equal change may have come since.
    void removeDelivered(SharedChange change) {
        SharedKey key = change.target().key();
        if (clears.get(key) == change) {
            clears.remove(key);
        } else if (keys.get(key) == change) {
            remove(key);
        }
    }

    @Nullable
    Put putOf(SharedKey key) {
        return keys.get(key) instanceof Put put ? put : null;
    }

    boolean touches(SharedKey key) {
        return keys.containsKey(key)
                || (!clears.isEmpty()
                        && clears.keySet().stream()
                                .anyMatch(pattern -> key.text().startsWith(pattern.literalPrefix())));
    }

    boolean isEmpty() {
        return keys.isEmpty() && clears.isEmpty();
    }

    /** The clears come first, since every put that is left came after them. */
    List<SharedChange> list() {
        return Stream.concat(clears.values().stream(), keys.values().stream()).toList();
    }

    /** Returns what is left of a change whose value a clear has removed. */
    private SharedChange without(SharedChange earlier) {
        bytes -= size(earlier);
        return earlier instanceof Evict ? earlier : earlier.again();
    }

    private static int size(@Nullable SharedChange change) {
        return change instanceof Put put ? put.bytes().length : 0;
    }
}
