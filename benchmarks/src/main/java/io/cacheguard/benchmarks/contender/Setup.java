package io.cacheguard.benchmarks.contender;

import com.google.common.collect.Maps;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/**
 * What one contender's nodes are started with.
 *
 * @param name the cache's name, which keeps its keys apart from those of other contenders
 * @param originCalls counts the calls that reach the origin
 */
public record Setup(Scene scene, String name, LongAdder originCalls) {

    public static final Duration TTL = Duration.ofMinutes(30);

    Shop load(Object key) {
        originCalls.increment();
        return row(key);
    }

    Map<Object, Shop> loadAll(Collection<Object> keys) {
        originCalls.increment();
        return Maps.toMap(keys, this::row);
    }

    String redisUri() {
        return Scene.redisUri(scene.redisPort());
    }

    /** Returns the name that one would give the key's entry by hand. */
    public String plainKey(Object key) {
        return name + ':' + key;
    }

    int nearKeys() {
        return Scene.NEAR_KEYS * scene.room();
    }

    private Shop row(Object key) {
        return scene.rows().apply(scene.keys().id(key));
    }
}
