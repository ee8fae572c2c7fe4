package io.cacheguard.adapters.jpa;

import static org.springframework.transaction.support.TransactionSynchronizationManager.getResourceMap;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isActualTransactionActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isSynchronizationActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.setActualTransactionActive;

import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;
import org.springframework.orm.jpa.EntityManagerHolder;

/** Relates Hibernate's sessions to the calling thread's Spring transaction, and never opens one. */
final class SpringSessions {

    private SpringSessions() {}

    /** Returns the factory's session in that transaction, whichever proxy of the factory it is bound under. */
    static @Nullable SessionImplementor current(SessionFactoryImplementor factory) {
        if (!isActualTransactionActive() || !isSynchronizationActive()) {
            return null;
        }
        for (Object resource : getResourceMap().values()) {
            if (resource instanceof EntityManagerHolder holder && holder.isSynchronizedWithTransaction()) {
                SessionImplementor session = sessionIn(holder);
                if (session != null && factory.equals(session.getFactory()) && inTransaction(session)) {
                    return session;
                }
            }
        }
        return null;
    }

    /** Tells whether the session commits with that transaction. */
    static boolean manages(SharedSessionContractImplementor session) {
        SessionImplementor current = current(session.getFactory());
        return current != null && current.getTransactionCoordinator().equals(session.getTransactionCoordinator());
    }

    /** Tells whether Hibernate itself is running a transaction for the session, and so will tell of its end. */
    static boolean inTransaction(SharedSessionContractImplementor session) {
        return session.getTransactionCoordinator().isTransactionActive();
    }

    /**
     * Hides that transaction from the action, whose invalidations then take effect at once and survive a rollback.
     * Another thread would hide it too, but also the caller's tenant.
     */
    static void outsideTransaction(Runnable action) {
        boolean active = isActualTransactionActive();
        setActualTransactionActive(false);
        try {
            action.run();
        } finally {
            setActualTransactionActive(active);
        }
    }

    private static @Nullable SessionImplementor sessionIn(EntityManagerHolder holder) {
        try {
            return holder.getEntityManager().getDelegate() instanceof SessionImplementor session ? session : null;
        } catch (IllegalStateException holdsOnlyAStatelessSession) {
            return null;
        }
    }
}
