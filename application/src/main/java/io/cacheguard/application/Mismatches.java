package io.cacheguard.application;

import com.google.common.collect.EvictingQueue;
import java.util.List;
import java.util.Queue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The last few keys of one cache for which the audit found an old value. */
final class Mismatches {
    private static final Logger LOG = LoggerFactory.getLogger(CacheGuards.class);
    private static final int KEYS_REMEMBERED = 10;

    private final String cache;
    private final Queue<String> keys = EvictingQueue.create(KEYS_REMEMBERED);

    Mismatches(String cache) {
        this.cache = cache;
    }

    synchronized void add(String key) {
        if (keys.isEmpty()) {
            LOG.warn(
                    "Cache '{}' held an old value: some write does not invalidate it. Its status lists the keys; later ones are not logged.",
                    cache);
        }
        keys.add(key);
    }

    synchronized List<String> list() {
        return List.copyOf(keys);
    }
}
