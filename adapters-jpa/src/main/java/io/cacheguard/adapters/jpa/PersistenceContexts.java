package io.cacheguard.adapters.jpa;

import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.Optional;
import java.util.function.Function;
import org.hibernate.CacheMode;
import org.hibernate.FlushMode;
import org.hibernate.Session;
import org.springframework.orm.jpa.EntityManagerFactoryUtils;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Chooses the persistence context for a load. A context that is bound to the thread but in no running transaction (an
 * open-in-view one, or one that has just committed) is never used: its entities may be older than the load.
 */
final class PersistenceContexts {

    private final EntityManagerFactory factory;

    PersistenceContexts(EntityManagerFactory factory) {
        this.factory = factory;
    }

    <T> T read(Function<Session, T> work) {
        return ofCallersTransaction()
                .map(session -> withoutSecondLevelCache(session, work))
                .orElseGet(() -> inFreshContext(work));
    }

    private Optional<Session> ofCallersTransaction() {
        if (!TransactionSynchronizationManager.isActualTransactionActive()) {
            return Optional.empty();
        }
        return Optional.ofNullable(EntityManagerFactoryUtils.getTransactionalEntityManager(factory))
                .filter(EntityManager::isJoinedToTransaction)
                .map(manager -> manager.unwrap(Session.class));
    }

    /** Takes a transaction, without which PostgreSQL refuses to read a {@code @Lob}. */
    private <T> T inFreshContext(Function<Session, T> work) {
        return factory.callInTransaction(manager -> {
            Session session = manager.unwrap(Session.class);
            session.setDefaultReadOnly(true);
            session.setHibernateFlushMode(FlushMode.MANUAL);
            return withoutSecondLevelCache(session, work);
        });
    }

    /** Set on the session, so that it also holds for the lazy associations that the work follows. */
    private static <T> T withoutSecondLevelCache(Session session, Function<Session, T> work) {
        CacheMode before = session.getCacheMode();
        session.setCacheMode(CacheMode.IGNORE);
        try {
            return work.apply(session);
        } finally {
            session.setCacheMode(before);
        }
    }
}
