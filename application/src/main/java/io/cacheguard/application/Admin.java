package io.cacheguard.application;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.admin.CacheAdmin;
import io.cacheguard.domain.admin.CacheStatus;
import io.cacheguard.domain.admin.HotKey;
import io.cacheguard.domain.admin.Inspection;
import io.cacheguard.domain.admin.Switches;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** What an operator can see of one cache, and do to it. */
final class Admin<K, V> implements CacheAdmin {

    static final int MAX_VALUE_TEXT = 4000;

    private final Guard<K, V> guard;
    private final Node node;
    private final CacheSpec<K, V> spec;
    private final CacheSwitches switches;

    /** An announcement under this name, which no cache has, asks for the filter to be built again. */
    private final String filterTopic;

    Admin(Guard<K, V> guard) {
        this.guard = guard;
        this.node = guard.node;
        this.spec = guard.spec;
        this.filterTopic = " filter " + spec.name();
        this.switches =
                new CacheSwitches(node, spec.name(), spec.modes(), spec.origin().limit(), (audit, bypass) -> {
                    guard.served.audit.sample(audit);
                    guard.near.bypass(bypass);
                });
        guard.path
                .filter()
                .ifPresent(filter -> node.coherence.state.watch(
                        filterTopic, new LocalState.Watcher(hash -> filter.rebuild(), () -> {})));
    }

    @Override
    public String name() {
        return spec.name();
    }

    @Override
    public CacheStatus status() {

        return new CacheStatus(
                spec.policy(),
                switches.set(),
                switches.inForce(),
                spec.origin().loads(),
                guard.near.size(),
                guard.near.weight(),
                guard.near.evictions(),
                guard.path.filter().map(KeyFilter::status),
                guard.served.audit.mismatches());
    }

    @Override
    public List<HotKey> hottest(int limit) {
        return guard.served.hotKeys.hottest(limit);
    }

    @Override
    public List<Inspection> inspect(String key) {
        List<CacheKey> keys = meantBy(key);
        Trust trust = node.awaitTrust(name());
        List<Optional<byte[]>> stored = node.await(trust.vouchFor(node.store.read(keys)));
        List<Inspection> found = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            CacheKey id = keys.get(i);
            guard.entries
                    .find(stored.get(i), trust)
                    .flatMap(entry -> describe(id, entry, trust))
                    .ifPresent(found::add);
        }
        return found;
    }

    @Override
    public void invalidate(String key) {
        Writer.finish(guard.writer.invalidate(meantBy(key)));
    }

    @Override
    public void warm(String key) {
        if (!spec.origin().loads()) {
            throw noLoader(name());
        }
        List<K> keys = spec.keys().codec().parse(key);
        requireKey(!keys.isEmpty());
        guard.answer(keys.get(0));
    }

    @Override
    public void clear() {
        guard.clear();
    }

    @Override
    public void rebuildFilter() {
        if (spec.filter().isEmpty()) {
            throw noFilter(name());
        }
        node.await(node.coherence.tellAll(filterTopic, 0));
    }

    @Override
    public Switches change(UnaryOperator<Switches> change) {
        return switches.change(change);
    }

    /** A typing error must not pass for an invalidation. It can be told only where every key is a number. */
    private List<CacheKey> meantBy(String typed) {
        Keys<K> keys = spec.keys();
        boolean numbers = !keys.scoped()
                && Number.class.isAssignableFrom(keys.type())
                && !keys.codec().parse("0").isEmpty();
        requireKey(!numbers || !keys.codec().parse(typed).isEmpty());
        return List.copyOf(keys.meantBy(typed));
    }

    private void requireKey(boolean readable) {
        checkArgument(
                readable,
                "The text cannot be read as a key of cache '%s', whose keys are of type %s",
                name(),
                spec.keys().type().getSimpleName());
    }

    private Optional<Inspection> describe(CacheKey id, Entry entry, Trust trust) {
        return Optional.ofNullable(guard.entries.answer(entry, Source.STORE))
                .map(answer -> new Inspection(
                        id.text(),
                        answer.value().map(value -> Ascii.truncate(value.toString(), MAX_VALUE_TEXT, "…")),
                        entry.size(),
                        Duration.ofMillis(entry.expiry() - trust.clock().latestMillisAt(node.time.now())),
                        entry.loadTime()));
    }

    static IllegalArgumentException noLoader(String cache) {
        return new IllegalArgumentException(
                "Cache '%s' has no loader of its own, so only a call can load a key".formatted(cache));
    }

    static IllegalArgumentException noFilter(String cache) {
        return new IllegalArgumentException("Cache '%s' has no key filter".formatted(cache));
    }
}
