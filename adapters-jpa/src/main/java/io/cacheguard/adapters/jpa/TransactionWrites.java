package io.cacheguard.adapters.jpa;

import java.util.LinkedHashMap;
import java.util.Map;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * What one Hibernate transaction has written, and when the caches are told: inside it if Spring manages it, so that the
 * outbox's rows share its fate, and otherwise after its commit. It holds no reference to the session.
 */
final class TransactionWrites implements TransactionSynchronization {

    private final Map<Watcher<?>, WrittenIds> unreported = new LinkedHashMap<>();
    private final Map<Watcher<?>, WrittenIds> reported = new LinkedHashMap<>();
    private boolean committing;

    /** Returns the ids to add a write to. */
    WrittenIds unreported(Watcher<?> watcher) {
        return idsIn(unreported, watcher);
    }

    boolean isUnreported(Watcher<?> watcher, Object id) {
        return holds(unreported, watcher, id);
    }

    boolean isReported(Watcher<?> watcher, Object id) {
        return holds(reported, watcher, id);
    }

    void reportIfManaged(SharedSessionContractImplementor session) {
        if (unreported.isEmpty() || !SpringSessions.manages(session)) {
            return;
        }
        TransactionSynchronizationManager.registerSynchronization(this);
        Map<Watcher<?>, WrittenIds> batch = new LinkedHashMap<>(unreported);
        batch.forEach((watcher, ids) -> {
            watcher.invalidate(ids);
            unreported.remove(watcher);
            idsIn(reported, watcher).addAll(ids);
        });
    }

    /** Hibernate calls it after the commit's own flush, which is later than Spring's {@code beforeCommit}. */
    void beforeCommit(SharedSessionContractImplementor session) {
        committing = true;
        reportIfManaged(session);
    }

    /** A commit that failed may have taken effect all the same, so only a plain rollback drops the writes. */
    void ended(boolean committed) {
        if (committed || committing) {
            SpringSessions.outsideTransaction(() -> unreported.forEach(Watcher::invalidate));
        }
        unreported.clear();
        reported.clear();
    }

    /**
     * Something is still listed as reported only if Spring's transaction ended before Hibernate's. Then that was an inner
     * one on another resource, and it took the invalidations with it too early.
     */
    @Override
    public void afterCompletion(int status) {
        reported.forEach((watcher, ids) -> unreported(watcher).addAll(ids));
        reported.clear();
    }

    private static WrittenIds idsIn(Map<Watcher<?>, WrittenIds> writes, Watcher<?> watcher) {
        return writes.computeIfAbsent(watcher, first -> new WrittenIds());
    }

    private static boolean holds(Map<Watcher<?>, WrittenIds> writes, Watcher<?> watcher, Object id) {
        WrittenIds ids = writes.get(watcher);
        return ids != null && ids.contains(id);
    }
}
