package io.cacheguard.application;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.outbox.Invalidation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Invalidations that are yet to be delivered. Past a bound, a cache's keys give way to clearing it. Not thread-safe. */
final class Writes {

    /** About 100,000 short keys. */
    private static final long MAX_WEIGHT = 8_000_000;

    private static final int WEIGHT_PER_KEY = 64;

    private final Map<String, Keys> caches = new LinkedHashMap<>();

    private static final class Keys {

        final Set<String> texts = new LinkedHashSet<>();
        long weight;
        boolean all;
    }

    static Writes of(Collection<Invalidation> invalidations) {
        Writes writes = new Writes();
        invalidations.forEach(writes::add);
        return writes;
    }

    void add(Invalidation invalidation) {
        Keys keys = caches.computeIfAbsent(invalidation.cache(), _ -> new Keys());
        for (String text : invalidation.keys()) {
            if (keys.all || keys.weight > MAX_WEIGHT) {
                break;
            }
            keys.weight += keys.texts.add(text) ? WEIGHT_PER_KEY + text.length() : 0;
        }
        if (invalidation.all() || keys.weight > MAX_WEIGHT) {
            keys.all = true;
            keys.texts.clear();
        }
    }

    boolean isEmpty() {
        return caches.isEmpty();
    }

    boolean touches(String cache) {
        return caches.containsKey(cache);
    }

    boolean contains(CacheKey key) {
        Keys keys = caches.get(key.cache());
        return keys != null && (keys.all || keys.texts.contains(key.text()));
    }

    /** Returns one invalidation for each cache. */
    List<Invalidation> list() {
        List<Invalidation> list = new ArrayList<>();
        caches.forEach((cache, keys) -> list.add(new Invalidation(cache, List.copyOf(keys.texts))));
        return list;
    }
}
