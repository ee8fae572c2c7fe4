package io.cacheguard.application;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.common.collect.Lists;
import io.cacheguard.domain.outbox.Invalidation;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.SharedStore;
import io.cacheguard.domain.store.SharedStore.Spare;
import io.cacheguard.domain.store.SharedStore.Write;
import io.cacheguard.domain.store.SharedStore.Written;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.regex.Pattern;

/**
 * Takes writes of shared keys to the store.
 *
 * <p>One value may be made from another, as a page is from a shop. If the page were evicted first, a reader could make it again from
 * the old shop. So while several keys are written, none of them takes a fill until the old values of all are gone.
 */
final class SharedDelivery {
    static final int SCAN_BATCH = 1000;
    private static final int WRITES_PER_CALL = 1000;

    /** In the outbox, the name of a shared cache is this and its key prefix. No other cache has such a name. */
    private static final String OUTBOX_NAME = " shared ";

    /** In the outbox, a pattern follows this character, which stands for no byte. */
    private static final String PATTERN = "\u0100";

    private static final Pattern FIT_FOR_THE_OUTBOX = Pattern.compile("[ -~]{0,180}");

    record Sweep(SharedKey pattern, int batch, Spare spare) {}

    /** The sweeps are done before the writes. */
    record Job(List<Sweep> sweeps, List<Write> writes, long writer, boolean awaitsHolders) {}

    private final SharedStore store;

    SharedDelivery(SharedStore store) {
        this.store = store;
    }

    static SharedKey everythingUnder(String prefix) {
        return new SharedKey(prefix.replaceAll("[*?\\[\\\\]", "\\\\$0") + '*');
    }

    /** Returns the changes as the outbox holds them, where a put is an eviction. */
    static List<Invalidation> forOutbox(List<SharedChange> changes) {
        Map<String, List<String>> byPrefix = new LinkedHashMap<>();
        for (SharedChange change : changes) {
            String prefix = change.target().prefix();
            byPrefix.computeIfAbsent(FIT_FOR_THE_OUTBOX.matcher(prefix).matches() ? prefix : "", _ -> new ArrayList<>())
                    .add((change instanceof SharedChange.Clear ? PATTERN : "")
                            + change.target().key().text());
        }
        return byPrefix.entrySet().stream()
                .map(cache -> new Invalidation(OUTBOX_NAME + cache.getKey(), cache.getValue()))
                .toList();
    }

    static boolean isShared(Invalidation invalidation) {
        return invalidation.cache().startsWith(OUTBOX_NAME);
    }

    /** Delivers rows of the outbox. A cache without a prefix is never cleared, since its keys cannot be told from all others. */
    CompletionStage<?> relay(List<Invalidation> invalidations, Breaker timeout) {
        Job job = new Job(new ArrayList<>(), new ArrayList<>(), SharedCaller.newWriter(), true);
        for (Invalidation invalidation : invalidations) {
            String prefix = invalidation.cache().substring(OUTBOX_NAME.length());
            if (invalidation.all() && !prefix.isEmpty()) {
                job.sweeps().add(new Sweep(everythingUnder(prefix), SCAN_BATCH, Spare.NOTHING));
            }
            for (String key : invalidation.keys()) {
                if (key.startsWith(PATTERN)) {
                    job.sweeps()
                            .add(new Sweep(new SharedKey(key.substring(PATTERN.length())), SCAN_BATCH, Spare.NOTHING));
                } else {
                    job.writes().add(new SharedStore.Evict(new SharedKey(key), Spare.NOTHING));
                }
            }
        }
        return deliver(job, timeout);
    }

    /** Gives whether any of the keys had a value. */
    CompletionStage<Boolean> deliver(Job job, Breaker timeout) {
        boolean several = job.sweeps().size() + job.writes().size() > 1;
        List<Write> first = new ArrayList<>();
        List<Write> last = new ArrayList<>();
        for (Write write : job.writes()) {
            if (several) {
                first.add(new SharedStore.Pause(write.key(), true));
                last.add(new SharedStore.Pause(write.key(), false));
            }
            first.add(write);
        }
        List<Written> results = new ArrayList<>();
        // A sweep may outlast its fence. By then no swept value can be made again from a key that this job evicts.
        List<Write> evictions =
                job.sweeps().isEmpty() ? List.of() : Lookup.where(job.writes(), SharedStore.Evict.class::isInstance);
        CompletionStage<?> stage = fence(job, true, timeout).thenCompose(_ -> write(evictions, job, results, timeout));
        for (Sweep sweep : job.sweeps()) {
            if (!sweep.equals(job.sweeps().getFirst())) {
                stage = stage.thenCompose(_ -> fence(job, true, timeout));
            }
            // A sweep has no timeout as a whole, since it grows with the store. Each of its commands has one.
            stage = stage.thenCompose(_ -> store.sweep(sweep.pattern(), sweep.batch(), job.writer(), sweep.spare()))
                    .thenAccept(results::add);
        }
        return stage.thenCompose(_ -> write(first, job, results, timeout))
                .thenCompose(_ -> job.awaitsHolders()
                        ? Stages.all(Lists.transform(results, Written::copiesDropped))
                        : completedFuture(null))
                .thenCompose(_ -> write(last, job, new ArrayList<>(), timeout))
                .thenCompose(_ -> fence(job, false, timeout))
                .thenApply(_ -> results.stream().anyMatch(Written::existed));
    }

    private CompletionStage<Void> fence(Job job, boolean running, Breaker timeout) {
        return Stages.all(job.sweeps().stream()
                .map(sweep -> timeout.insist(() -> store.fence(sweep.pattern(), job.writer(), running)))
                .toList());
    }

    private CompletionStage<Void> write(List<Write> writes, Job job, List<Written> results, Breaker timeout) {
        CompletionStage<Void> stage = completedFuture(null);
        for (List<Write> part : Lists.partition(writes, WRITES_PER_CALL)) {
            stage = stage.thenCompose(_ -> timeout.insist(() -> store.write(part, job.writer())))
                    .thenAccept(results::addAll);
        }
        return stage;
    }
}
