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
import org.jspecify.annotations.Nullable;

/**
 * What one transaction has to do to shared caches when it ends. Its removals are repeated whatever the outcome, since a rollback
 * does not undo a remote call or an inner transaction. Its puts and loads are stored at once, as their cache's owner would store them, but count only if it commits. An asynchronous method may use
 * it from another thread, and after the end.
 */
final class SharedWork {
    private static final long MAX_FILL_BYTES = 64 << 20;
    private static final int MIN_BYTES_PER_FILL = 256;

    /** A load's result, which others may have only once the transaction has committed, and only if {@code storable}. */
    record HeldFill(SharedCache cache, SharedStore.Fill fill, long shape, boolean storable, boolean staged) {}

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
        return held != null && held.staged() && held.fill().ticket().equals(ticket) && held.shape() == shape
                ? held.fill().bytes()
                : null;
    }

    /** Notes changes with the outbox rows that hold them. Returns false if it is too late. */
    synchronized boolean add(List<SharedChange> added, List<String> theirRows) {
        if (end == null) {
            for (SharedChange change : added) {
                if (change instanceof Put && !change.target().loaded()) {
                    changes.remove(change.target().key());
                    undoOnRollback(
                            change.target(),
                            new SharedStore.Withdraw(change.target().key()));
                } else {
                    changes.add(change instanceof Put ? change : change.again());
                }
            }
            allInOutbox &= !theirRows.isEmpty() && rows.size() < UnitOfWork.MAX_ROWS;
            if (allInOutbox) {
                rows.addAll(theirRows);
            }
        }
        return end == null;
    }

    /** Notes a value that has been stored whatever the transaction does. */
    synchronized void stored(SharedKey key) {
        changes.remove(key);
        undone.remove(key);
    }

    /** Notes that the transaction's put has left the store, as by another program's delete. */
    synchronized void lostPut(SharedKey key) {
        Put put = changes.putOf(key);
        if (put != null) {
            changes.add(put.again());
        }
    }

    synchronized void undoOnRollback(SharedChange.Target target, SharedStore.Write undo) {
        if (undone.size() < SharedChanges.MAX_KEYS) {
            undone.put(target.key(), new SharedChange.Step(target, undo));
        }
    }

    /** Keeps a fill for the commit, and tells whether it did. It does not if too many are waiting, or it is too late. */
    synchronized boolean hold(HeldFill held) {
        boolean kept = end == null && fillBytes < MAX_FILL_BYTES;
        if (kept) {
            fillBytes += Math.max(held.fill().bytes().length, MIN_BYTES_PER_FILL);
            fills.put(held.fill().key(), held);
        }
        return kept;
    }

    /**
     * Does the work. After a rollback to a savepoint nobody knows which puts are left, so they stay provisional. The stage never fails.
     */
    CompletionStage<?> end(Transaction.End how) {
        boolean committed = how == Transaction.End.COMMITTED;
        List<HeldFill> due = new ArrayList<>();
        List<SharedChange> last = new ArrayList<>();
        synchronized (this) {
            end = how;
            for (SharedChange change : changes.list()) {
                last.add(
                        switch (change) {
                            case Put put
                            when committed ->
                                new SharedChange.Step(put.target(), new SharedStore.Confirm(SharedWrites.put(put)));
                            case Put put ->
                                new SharedChange.Evict(put.target(), how == Transaction.End.PARTLY_COMMITTED);
                            default -> change;
                        });
            }
            if (!committed && how != Transaction.End.PARTLY_COMMITTED) {
                last.addAll(undone.values());
            }
            fills.forEach((key, held) -> {
                if (committed && held.storable() && !changes.touches(key)) {
                    due.add(held);
                } else if (held.staged() && changes.putOf(key) == null && !undone.containsKey(key)) {
                    last.add(new SharedChange.Step(
                            new SharedChange.Target(held.cache(), key, "", true), new SharedStore.Withdraw(key)));
                }
            });
        }
        return caches.writes
                .finish(last, writer, committed && allInOutbox ? rows : List.of())
                .thenCompose(_ -> Stages.all(
                        due.stream().map(held -> held.cache().fill(held.fill())).toList()));
    }
}
