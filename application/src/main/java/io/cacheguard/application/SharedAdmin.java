package io.cacheguard.application;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import io.cacheguard.domain.admin.CacheAdmin;
import io.cacheguard.domain.admin.CacheStatus;
import io.cacheguard.domain.admin.HotKey;
import io.cacheguard.domain.admin.Inspection;
import io.cacheguard.domain.admin.Switches;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.SharedStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.UnaryOperator;

/** What an operator can see of one shared cache, and do to it. */
final class SharedAdmin implements CacheAdmin {

    final CacheSwitches switches;
    private final SharedCache cache;
    private final SharedCache.Owner owner;
    private final Node node;
    private final HotKeys hotKeys;
    private final Mismatches mismatches;
    private volatile double auditShare;
    private volatile boolean bypassed;

    SharedAdmin(SharedCache cache, SharedCache.Owner owner) {
        this.cache = cache;
        this.owner = owner;
        this.node = cache.caches.node;
        this.hotKeys = new HotKeys(node.time);
        this.mismatches = new Mismatches(cache.name());
        this.switches = new CacheSwitches(
                node, cache.name(), cache.settings.modes(), cache.settings.limit(), (audit, bypass) -> {
                    auditShare = audit;
                    bypassed = bypass;
                });
    }

    boolean bypassed() {
        return bypassed;
    }

    boolean drawnForAudit() {
        return auditShare > 0 && ThreadLocalRandom.current().nextDouble() < auditShare;
    }

    /**
     * Judges a load that was made only to check a hit. A difference may be a write whose eviction is on its way, so it counts only
     * if the ticket is still good a while later. The fill that shows this also mends the entry.
     */
    void audit(SharedStore.Fill loaded, byte[] cached) {
        if (Arrays.equals(loaded.bytes(), cached)) {
            cache.caches.store.release(loaded.key(), loaded.ticket());
            node.events.publish(new CacheEvent.Audited(name(), false));
            return;
        }
        node.time.after(
                Audit.settling(node, cache.settings.policy()),
                () -> cache.fill(loaded).thenAccept(filled -> {
                    if (filled == SharedStore.Filled.STORED) {
                        mismatches.add(text(loaded.key()));
                        node.events.publish(new CacheEvent.Audited(name(), true));
                    }
                }));
    }

    void count(SharedKey key) {
        if (hotKeys.drawn()) {
            hotKeys.count(text(key));
        }
    }

    @Override
    public String name() {
        return cache.name();
    }

    @Override
    public CacheStatus status() {
        Optional<SharedCopies> copies = Optional.ofNullable(cache.copies);
        return new CacheStatus(
                cache.settings.policy(),
                switches.set(),
                switches.inForce(),
                false,
                copies.map(SharedCopies::size).orElse(0L),
                copies.map(SharedCopies::weight).orElse(0L),
                copies.map(SharedCopies::evictions).orElse(0L),
                Optional.empty(),
                mismatches.list());
    }

    @Override
    public List<HotKey> hottest(int limit) {
        return hotKeys.hottest(limit);
    }

    @Override
    public List<Inspection> inspect(String typed) {
        cache.requireStore();
        List<Inspection> found = new ArrayList<>();
        for (SharedKey key : owner.keysMeantBy(typed)) {
            SharedHit hit = cache.stored(key, Duration.ZERO);
            if (hit != null) {
                SharedNote note = hit.note;
                boolean timed = note != null && note.expiry() != 0 && note.isAbout(hit.value);
                found.add(new Inspection(
                        text(key),
                        owner.describe(hit.bytes()).map(value -> Ascii.truncate(value, Admin.MAX_VALUE_TEXT, "…")),
                        hit.bytes().length,
                        Duration.ofMillis(timed ? requireNonNull(note).expiry() - node.coherence.millis() : 0),
                        Duration.ofMillis(note == null ? 0 : note.loadMillis())));
            }
        }
        return found;
    }

    @Override
    public void invalidate(String typed) {
        cache.caches
                .caller(null)
                .write(owner.keysMeantBy(typed).stream()
                        .<SharedChange>map(
                                key -> new SharedChange.Evict(new SharedChange.Target(cache, key, "", true), false))
                        .toList());
    }

    @Override
    public void warm(String key) {
        throw Admin.noLoader(name());
    }

    @Override
    public void clear() {
        owner.clear();
    }

    @Override
    public void rebuildFilter() {
        throw Admin.noFilter(name());
    }

    @Override
    public Switches change(UnaryOperator<Switches> change) {
        return switches.change(change);
    }

    private static String text(SharedKey key) {
        return new String(key.bytes(), UTF_8);
    }
}
