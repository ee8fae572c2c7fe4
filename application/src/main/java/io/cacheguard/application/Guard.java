package io.cacheguard.application;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import io.cacheguard.domain.Answer;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Loader;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;

/** One cache on one node. */
final class Guard<K, V> implements CacheGuard<K, V> {

    final Node node;
    final CacheSpec<K, V> spec;
    final Entries<V> entries;
    final ReadPath<K, V> path;
    final Landing<V> landing;

    Guard(Node node, CacheSpec<K, V> spec) {
        this.node = node;
        this.spec = spec;
        this.entries = new Entries<>(spec, node.events);
        this.path = new ReadPath<>(node, spec, entries);
        this.landing = new Landing<>(node, entries);
    }

    @Override
    public String name() {
        return spec.name();
    }

    @Override
    public Answer<V> answer(K key) {
        return answer(key, spec.loader());
    }

    @Override
    public Answer<V> answer(K key, Loader<K, V> loader) {
        Lookup<K, V> lookup = lookup(key);
        new BlockingRead<>(this, requireNonNull(loader, "loader")).answer(List.of(lookup));
        return requireNonNull(lookup.answer);
    }

    @Override
    public Map<K, V> getAll(Collection<? extends K> keys) {
        checkArgument(
                keys.size() <= MAX_BATCH,
                "getAll of cache '%s' was given %s keys; the limit is %s",
                name(),
                keys.size(),
                MAX_BATCH);
        List<Lookup<K, V>> lookups =
                new LinkedHashSet<K>(keys).stream().map(this::lookup).toList();
        new BlockingRead<>(this, spec.loader()).answer(lookups);
        Map<K, V> values = new LinkedHashMap<>();
        for (Lookup<K, V> lookup : lookups) {
            requireNonNull(lookup.answer).value().ifPresent(value -> values.put(lookup.key, value));
        }
        return values;
    }

    @Override
    public void invalidateAll(Collection<? extends K> keys) {
        node.transactions.invalidate(keys.stream().map(spec::identify).toList());
    }

    private Lookup<K, V> lookup(K key) {
        return new Lookup<>(key, spec.identify(key));
    }
}
