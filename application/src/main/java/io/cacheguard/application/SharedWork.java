package io.cacheguard.application;

import io.cacheguard.application.SharedChange.Put;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.domain.store.SharedStore;
import io.cacheguard.domain.store.Ticket;
import io.cacheguard.domain.transaction.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one transaction has to do to shared caches when it ends. Its removals are repeated whatever the outcome, since a rollback
 * does not undo a remote call or an inner transaction. Its puts and fills happen only if it commits. An asynchronous method may use
 * it from another thread, and after the end.
 */
final class SharedWork {
    private static final long MAX_FILL_BYTES = 16 << 20;
    private static final int MIN_BYTES_PER_FILL = 256;

    /** A load's result, which others may have only once the transaction has committed, and only if {@code storable}. */
    record HeldFill(SharedCache cache, SharedStore.Fill fill, long shape, boolean storable) {}

    final long writer;
    final boolean readOnly;
    private final SharedCaches caches;
    private final SharedChanges changes = new SharedChanges();
    private final Map<SharedKey, SharedChange> undone = new HashMap<>();
    private final Map<SharedKey, HeldFill> fills = new LinkedHashMap<>();
    private final List<String> rows = new ArrayList<>();
    private long fillBytes;
    private boolean allInOutbox = true;
    private Transaction.@Nullable End end;

    SharedWork(SharedCaches caches, long writer, boolean readOnly) {
        this.caches = caches;
        this.writer = writer;
        this.readOnly = readOnly;
    }

    synchronized boolean isOpen() {
        return end == null;
    }

    synchronized boolean committed() {
        return end == Transaction.End.COMMITTED;
    }

    synchronized boolean touches(SharedKey key) {
        return end == null && changes.touches(key);
    }

    /** Returns what the transaction has put under the key. */
    synchronized byte @Nullable [] putOf(SharedKey key) {
        Put put = end == null ? changes.putOf(key) : null;
        return put == null ? null : put.bytes();
    }

    /** Returns what the transaction has loaded under the ticket, which shows that nobody has written since. */
    synchronized byte @Nullable [] loaded(SharedKey key, Ticket ticket, long shape) {
        HeldFill held = fills.get(key);
        return held != null && held.fill().ticket().equals(ticket) && held.shape() == shape
                ? held.fill().bytes()
                : null;
    }

    /** Notes changes with the outbox rows that hold them. Returns false if it is too late. */
    synchronized boolean add(List<SharedChange> added, List<String> theirRows) {
        if (end == null) {
            for (SharedChange change : added) {
                changes.add(change instanceof Put ? change : change.again());
                if (change instanceof Put put && put.early()) {
                    undoOnRollback(put.target());
                }
            }
            allInOutbox &= !theirRows.isEmpty() && rows.size() < UnitOfWork.MAX_ROWS;
            if (allInOutbox) {
                rows.addAll(theirRows);
            }
        }
        return end == null;
    }

    /** Notes a value that is in the store already, and replaces what the transaction had put. */
    synchronized void stored(SharedChange.Target target, boolean untilRollback) {
        changes.remove(target.key());
        undone.remove(target.key());
        if (untilRollback) {
            undoOnRollback(target);
        }
    }

    /** Keeps a fill for the commit, unless too many are waiting. Returns false if it is too late. */
    synchronized boolean hold(HeldFill held) {
        if (end == null && fillBytes < MAX_FILL_BYTES) {
            fillBytes += Math.max(held.fill().bytes().length, MIN_BYTES_PER_FILL);
            fills.put(held.fill().key(), held);
        }
        return end == null;
    }

    /** Does the work. The stage never fails. */
    CompletionStage<?> end(Transaction.End how) {
        boolean committed = how == Transaction.End.COMMITTED;
        List<HeldFill> due;
        List<SharedChange> last;
        synchronized (this) {
            end = how;
            due = fills.values().stream()
                    .filter(held -> committed
                            && held.storable()
                            && !changes.touches(held.fill().key()))
                    .toList();
            last = committed
                    ? changes.list()
                    : Stream.concat(changes.list().stream().map(SharedChange::again), undone.values().stream())
                            .toList();
        }
        return caches.writes
                .finish(last, writer, committed && allInOutbox ? rows : List.of())
                .thenCompose(_ -> Stages.all(
                        due.stream().map(held -> held.cache().fill(held.fill())).toList()));
    }

    private void undoOnRollback(SharedChange.Target target) {
        if (undone.size() < SharedChanges.MAX_KEYS) {
            undone.put(target.key(), new SharedChange.Evict(target, false));
        }
    }
}
