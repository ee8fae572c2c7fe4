package io.cacheguard.bootstrap.drill;

import static java.util.Objects.requireNonNull;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.domain.store.Claim;
import io.cacheguard.domain.store.Claimed;
import io.cacheguard.domain.store.Fill;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The usual pattern: GET, on a miss load and SET, and after a write DEL. It keeps nothing on a node. */
record CacheAside(CacheStore store, String name, Duration ttl, SlowOrigin origin) implements ScratchCache {
    @Override
    public Map<Long, Long> read(int node, List<Long> ids) {
        List<Optional<byte[]>> stored =
                Patience.await(store.read(ids.stream().map(this::key).toList()));
        Map<Long, Long> rows = new HashMap<>();
        Set<Long> missed = new HashSet<>();
        for (int i = 0; i < ids.size(); i++) {
            Long id = ids.get(i);
            stored.get(i)
                    .ifPresentOrElse(
                            bytes -> rows.put(id, ByteBuffer.wrap(bytes).getLong()), () -> missed.add(id));
        }
        if (!missed.isEmpty()) {
            Map<Long, Long> loaded = origin.loadAll(missed);
            set(loaded);
            rows.putAll(loaded);
        }
        return rows;
    }

    @Override
    public void invalidate(long id) {
        Patience.await(store.revoke(List.of(key(id))));
    }

    /** A ticket that is claimed after the load fences nothing, so this is a plain SET, though in two round trips. */
    private void set(Map<Long, Long> rows) {
        if (rows.isEmpty()) {
            return;
        }
        List<Long> ids = List.copyOf(rows.keySet());
        List<Claimed> claimed = Patience.await(store.claim(
                ids.stream().map(id -> new Claim(key(id), ttl, true)).toList()));
        List<Fill> fills = new ArrayList<>();
        for (int i = 0; i < ids.size(); i++) {
            Long id = ids.get(i);
            byte[] bytes = ByteBuffer.allocate(Long.BYTES)
                    .putLong(requireNonNull(rows.get(id)))
                    .array();
            fills.add(new Fill(key(id), claimed.get(i).ticket().orElseThrow(), bytes, ttl));
        }
        Patience.await(store.fill(fills));
    }

    private CacheKey key(long id) {
        return new CacheKey(name, Long.toString(id));
    }
}
