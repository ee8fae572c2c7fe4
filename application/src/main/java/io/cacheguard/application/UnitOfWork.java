package io.cacheguard.application;

import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.outbox.Invalidation;
import io.cacheguard.domain.roster.Marking;
import io.cacheguard.domain.transaction.Transaction;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** What one transaction, or one write outside any, has to do to the caches once it is committed. */
final class UnitOfWork {

    private static final int MAX_FILL_BYTES = 16 << 20;
    private static final int MIN_BYTES_PER_FILL = 4096;
    static final int MAX_ROWS = 10_000;

    final boolean readOnly;

    private final Writes writes = new Writes();
    private final Map<CacheKey, LaterFill> fills = new LinkedHashMap<>();
    private final List<String> rows = new ArrayList<>();
    private boolean allInOutbox = true;
    private long fillBytes;

    UnitOfWork(boolean readOnly) {
        this.readOnly = readOnly;
    }

    boolean touches(String cache) {
        return writes.touches(cache);
    }

    boolean wrote(CacheKey key) {
        return writes.contains(key);
    }

    /** Returns what this transaction has already loaded under the ticket, which shows that nobody has written since. */
    Optional<Entries.Payload> loaded(CacheKey key, Grant grant) {
        return Optional.ofNullable(fills.get(key))
                .filter(fill -> grant.sameAs(fill.grant()))
                .map(LaterFill::payload);
    }

    /** Notes a write, with the outbox rows that hold it. */
    void add(Invalidation invalidation, List<String> itsRows) {
        writes.add(invalidation);
        if (invalidation.all()) {
            fills.keySet().removeIf(key -> key.cache().equals(invalidation.cache()));
        } else if (!fills.isEmpty()) {
            invalidation.keys().forEach(text -> fills.remove(new CacheKey(invalidation.cache(), text)));
        }
        // Rows that are not remembered here are removed by the relay.
        allInOutbox &= !itsRows.isEmpty() && rows.size() < MAX_ROWS;
        if (allInOutbox) {
            rows.addAll(itsRows);
        }
    }

    /** Notes a fill, unless too many are waiting already. */
    void add(LaterFill fill) {
        if (fillBytes < MAX_FILL_BYTES) {
            fillBytes += Math.max(fill.payload().size(), MIN_BYTES_PER_FILL);
            fills.put(fill.key(), fill);
        }
    }

    /** Does the work. The stage never fails. */
    CompletionStage<?> end(Transaction.End end, Invalidations invalidations) {
        if (end != Transaction.End.COMMITTED) {
            // What was loaded or put may never have been committed, and the rows may be gone with it.
            fills.clear();
            allInOutbox = false;
        }
        fills.values().removeIf(fill -> !fill.wanted().getAsBoolean());
        return end == Transaction.End.ROLLED_BACK || writes.isEmpty()
                ? fill(Map.of())
                : invalidations.finish(writes, allInOutbox ? rows : List.of(), this::fill);
    }

    private CompletionStage<?> fill(Map<Long, Marking> marks) {
        return CompletableFuture.allOf(fills.values().stream()
                        .map(fill -> fill.action().apply(marks).toCompletableFuture())
                        .toArray(CompletableFuture<?>[]::new))
                .exceptionally(notStored -> null);
    }
}
