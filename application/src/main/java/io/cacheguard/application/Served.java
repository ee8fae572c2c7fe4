package io.cacheguard.application;

import static java.util.Objects.requireNonNull;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.event.CacheEvent;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells the listeners, the hot keys and the audit of each answer. While nobody watches, it allocates nothing. */
final class Served<K, V> {

    final HotKeys hotKeys;
    final Audit<K, V> audit;

    private final Events events;
    private final Keys<K> keys;
    private final Map<Source, CacheEvent> values = new EnumMap<>(Source.class);
    private final Map<Source, CacheEvent> absences = new EnumMap<>(Source.class);

    Served(Node node, Keys<K> keys, Audit<K, V> audit) {
        this.events = node.events;
        this.keys = keys;
        this.hotKeys = new HotKeys(node.time);
        this.audit = audit;
        for (Source source : Source.values()) {
            values.put(source, new CacheEvent.Answered(keys.cache(), source, false));
            absences.put(source, new CacheEvent.Answered(keys.cache(), source, true));
        }
    }

    /** The id is null if the read has not needed it. */
    void note(K key, @Nullable CacheKey id, Answer<V> answer, Loader<K, V> loader) {
        Source source = answer.source();
        if (events.heard()) {
            events.publish(requireNonNull((answer.value().isPresent() ? values : absences).get(source)));
        }
        if (hotKeys.drawn()) {
            hotKeys.count((id != null ? id : keys.identify(key)).text());
        }
        if (audit.drawn() && (source == Source.NEAR || source == Source.STORE)) {
            audit.check(key, id != null ? id : keys.identify(key), loader);
        }
    }
}
