package io.cacheguard.application;

import io.cacheguard.application.SharedChange.Put;
import io.cacheguard.domain.store.SharedStore;
import io.cacheguard.domain.transaction.Snapshot;
import io.cacheguard.domain.transaction.Transaction;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** One call of the application's that uses shared caches, with the transaction that it was made in. Any thread may use it. */
public final class SharedCaller {

    /**
     * When a value began to be made.
     *
     * @param dataFrom the time that the data which it is made from is at least as new as
     */
    public record Begun(long at, long dataFrom) {}

    /** Whether a call is around this one, and may hold a place at an origin limit. */
    volatile boolean nested;

    private final SharedCaches caches;
    private final long ownWriter;
    private final Queue<String> expectedRows = new ConcurrentLinkedQueue<>();
    private volatile @Nullable SharedWork work;

    /** Stands in for the thread's snapshot in a transaction that belongs to no thread. */
    private volatile @Nullable DataAge reactiveData;

    SharedCaller(SharedCaches caches, @Nullable SharedCaller enclosing) {
        this.caches = caches;
        this.nested = enclosing != null;
        this.ownWriter = enclosing != null ? enclosing.writer() : newWriter();
        this.work = caches.workOfThisThread(ownWriter);
    }

    static long newWriter() {
        return ThreadLocalRandom.current().nextLong() | 1;
    }

    /** Puts this call in a transaction that belongs to no thread. */
    public void join(Transaction transaction, Snapshot snapshot) {
        reactiveData = DataAge.of(snapshot, caches.node.time.now());
        work = caches.workOf(transaction, ownWriter);
    }

    /** Takes this call out of the transaction that it has {@linkplain #join joined}, if any. */
    public void leave() {
        if (reactiveData != null) {
            reactiveData = null;
            work = null;
        }
    }

    /** Notes that this call has turned out to be inside another. */
    public void nest() {
        nested = true;
    }

    /** Tells whether the call is in a transaction that has not ended. */
    public boolean inTransaction() {
        SharedWork current = work;
        return current != null && current.isOpen();
    }

    /** Notes that a value to be put begins to be made now, on this thread. */
    public Begun begin() {
        long now = caches.node.time.now();
        return new Begun(now, Math.min(now, dataAge().begun().orElse(now)));
    }

    /**
     * Does the changes together. Inside a transaction, removals are done now and again at its end, and a put is
     * provisional until the commit. It blocks until no node has an old value. If the store is out of reach, it returns normally and
     * the changes are delivered later.
     *
     * @return whether any key had a value
     */
    public boolean write(List<SharedChange> given) {
        List<SharedChange> changes = given.size() > 1 ? SharedChanges.netOf(given) : given;
        SharedWork current = work;
        List<SharedChange> now = changes;
        List<String> rows = List.copyOf(expectedRows);
        if (current != null) {
            boolean open = current.add(changes, caches.append(changes, current));
            rows = open ? null : rows;
            now = changes.stream()
                    .map(change -> switch (change) {
                        case Put put when open && put.target().loaded() -> staged(put);
                        case Put put when !open && !current.committed() -> new SharedChange.Evict(put.target(), false);
                        default -> change;
                    })
                    .toList();
        }
        return caches.node.await(caches.writes.finish(now, writer(), rows));
    }

    /** Notes a value that the cache's owner has stored itself, which is to go if this call's transaction does not commit. */
    public void evictOnRollback(SharedChange.Target target) {
        SharedWork current = work;
        if (current != null) {
            current.undoOnRollback(target, new SharedStore.Evict(target.key(), SharedStore.Spare.NOTHING));
        }
    }

    private static SharedChange staged(Put put) {
        SharedStore.Put write = SharedWrites.put(put);
        return new SharedChange.Step(
                put.target(), new SharedStore.Stage(write.key(), write.bytes(), write.note(), write.ttl()));
    }

    /** Writes outbox rows, in this thread's transaction, for changes that this call will make after its commit. */
    public void expect(List<SharedChange> changes) {
        expectedRows.addAll(caches.append(changes, caches.workOfThisThread(writer())));
    }

    long writer() {
        SharedWork current = work;
        return current != null ? current.writer : ownWriter;
    }

    @Nullable
    SharedWork work() {
        return work;
    }

    DataAge dataAge() {
        DataAge reactive = reactiveData;
        return reactive != null ? reactive : caches.node.transactions.dataAge();
    }
}
