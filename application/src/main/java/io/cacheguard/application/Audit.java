package io.cacheguard.application;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.event.CacheEvent;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * Compares a sample of hits with the origin, one at a time and in the background, to find writes that nobody reported.
 *
 * <p>A difference may be a write whose invalidation is on its way, or a loader that never gives the same twice. So it
 * counts only if, a while later, both sides still hold what they did and no write of the key has been heard of.
 */
final class Audit<K, V> {

    /** Longer than the outbox takes to deliver for a writer that crashed. */
    private static final int SETTLING_IN_LEASES = 3;

    private record Sides<V>(Optional<V> cached, Optional<V> origin) {}

    private final Guard<K, V> guard;
    private final Node node;
    private final AtomicBoolean busy = new AtomicBoolean();
    private final Sleeper sleeper;
    private final Mismatches mismatches;
    private volatile double share;

    Audit(Guard<K, V> guard) {
        this.guard = guard;
        this.node = guard.node;
        this.mismatches = new Mismatches(guard.name());
        this.sleeper = new Sleeper(node.time);
        node.cancelOnClose(sleeper);
    }

    void sample(double share) {
        this.share = share;
    }

    boolean drawn() {
        return share > 0 && !busy.get() && ThreadLocalRandom.current().nextDouble() < share;
    }

    List<String> mismatches() {
        return mismatches.list();
    }

    /** Returns how long a difference may be due to a write whose invalidation is on its way. */
    static Duration settling(Node node, CachePolicy policy) {
        return node.coherence.leaseLength.multipliedBy(SETTLING_IN_LEASES).plus(policy.replicaLag());
    }

    /** A check that cannot be finished, as when the entry has gone or the load is shed, counts for nothing. */
    void check(K key, CacheKey id, Loader<K, V> loader) {
        if (!busy.getAndSet(true)) {
            Stages.always(Stages.start(() -> judge(key, id, loader)), () -> busy.set(false));
        }
    }

    private CompletionStage<?> judge(K key, CacheKey id, Loader<K, V> loader) {
        Background.Strand strand = node.background.underThisContext();
        Supplier<CompletionStage<Sides<V>>> look = () -> bothSides(key, id, loader, strand);
        NearCache.Moment<V> before = guard.near.moment(KeyVersions.hash(id));
        Duration settling = settling(node, guard.spec.policy());
        return look.get().thenCompose(first -> {
            if (same(first.cached(), first.origin())) {
                node.events.publish(new CacheEvent.Audited(guard.name(), false));
                return completedFuture(null);
            }
            return sleeper.sleep(settling).thenCompose(settled -> look.get()).thenAccept(second -> {
                if (same(first.cached(), second.cached())
                        && same(first.origin(), second.origin())
                        && before.equals(guard.near.moment(KeyVersions.hash(id)))) {
                    report(id);
                }
            });
        });
    }

    private CompletionStage<Sides<V>> bothSides(K key, CacheKey id, Loader<K, V> loader, Background.Strand strand) {
        Lookup<K, V> cached = new Lookup<>(key, id, new Step.Look(), Lookup.Refresh.NEVER_LOAD);
        Lookup<K, V> origin = new Lookup<>(key, id, new Step.LoadAlone(), Lookup.Refresh.ALWAYS);
        return Drivers.on(strand, guard.backgroundRead(List.of(cached, origin), loader))
                .thenApply(_ -> new Sides<>(
                        requireNonNull(cached.answer).value(),
                        requireNonNull(origin.answer).value()));
    }

    /** Equality alone may look only at an id, and the bytes alone depend on the order of a set. */
    private boolean same(Optional<V> one, Optional<V> other) {
        if (one.isEmpty() || other.isEmpty()) {
            return one.equals(other);
        }
        byte[] bytes = guard.spec.values().encode(one.get());
        byte[] otherBytes = guard.spec.values().encode(other.get());
        if (one.equals(other)) {
            Arrays.sort(bytes);
            Arrays.sort(otherBytes);
        }
        return Arrays.equals(bytes, otherBytes);
    }

    private void report(CacheKey id) {
        mismatches.add(id.text());
        Stages.always(
                guard.writer.invalidate(List.of(id)),
                () -> node.events.publish(new CacheEvent.Audited(guard.name(), true)));
    }
}
