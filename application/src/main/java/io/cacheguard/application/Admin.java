package io.cacheguard.application;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import io.cacheguard.domain.BackendException;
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
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What an operator can see of one cache, and do to it. */
final class Admin<K, V> implements CacheAdmin {

    private static final int MAX_VALUE_TEXT = 4000;

    private final Guard<K, V> guard;
    private final Node node;
    private final CacheSpec<K, V> spec;
    private final OriginLimit limit;

    /** An announcement under this name, which no cache has, asks for the filter to be built again. */
    private final String filterTopic;

    private @Nullable Integer concurrentLoads;

    Admin(Guard<K, V> guard) {
        this.guard = guard;
        this.node = guard.node;
        this.spec = guard.spec;
        this.limit = spec.origin().limit();
        this.filterTopic = " filter " + spec.name();
        apply(Switches.NONE);
        node.switchboard.connect(spec.name(), this::apply);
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
        Switches set = node.switchboard.of(name());
        return new CacheStatus(
                spec.policy(),
                set,
                new Switches(audit(set), bypass(set), limit.places.count()),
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
        Trust trust = trust();
        List<Optional<byte[]>> stored = await(trust.vouchFor(node.store.read(keys)));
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
        checkArgument(
                spec.origin().loads(), "Cache '%s' has no loader of its own, so only a call can load a key", name());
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
        checkArgument(spec.filter().isPresent(), "Cache '%s' has no key filter", name());
        await(node.coherence.tellAll(filterTopic, 0));
    }

    @Override
    public Switches change(UnaryOperator<Switches> change) {
        return await(node.switchboard.change(name(), change, trust().clock().microsAt(node.time.now())));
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

    private void apply(Switches set) {
        guard.served.audit.sample(audit(set));
        guard.near.bypass(bypass(set));
        // Only on a change, since another cache may have set the limit that this one shares.
        if (!Objects.equals(set.concurrentLoads(), concurrentLoads)) {
            concurrentLoads = set.concurrentLoads();
            limit.places.resize(requireNonNullElse(concurrentLoads, limit.concurrentLoads));
        }
    }

    private double audit(Switches set) {
        return requireNonNullElse(set.audit(), spec.modes().audit());
    }

    private boolean bypass(Switches set) {
        return requireNonNullElse(set.bypass(), spec.modes().bypass());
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

    private Trust trust() {
        await(node.coherence.regainTrust());
        return node.coherence.trust(name()).orElseThrow(() -> new BackendException("The store is out of reach"));
    }

    private static <T> T await(CompletionStage<T> stage) {
        try {
            return stage.toCompletableFuture().join();
        } catch (CompletionException e) {
            Throwables.throwIfUnchecked(Stages.bare(e));
            throw e;
        }
    }
}
