package io.cacheguard.adapters.jpa;

import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.event.service.spi.EventListenerRegistry;
import org.hibernate.event.spi.AbstractCollectionEvent;
import org.hibernate.event.spi.AbstractDatabaseOperationEvent;
import org.hibernate.event.spi.AutoFlushEvent;
import org.hibernate.event.spi.EventSource;
import org.hibernate.event.spi.EventType;
import org.hibernate.event.spi.FlushEvent;
import org.hibernate.event.spi.FlushEventListener;
import org.hibernate.resource.transaction.spi.TransactionCoordinator;
import org.hibernate.resource.transaction.spi.TransactionObserver;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Hears one session factory's writes, gathers them by transaction, and has them reported after each flush. Hibernate
 * cannot remove a listener, so each factory gets one for good, which all caches share.
 */
final class WriteListener implements FlushEventListener {

    /** Its return type is another in Hibernate 7.1, which Spring Boot 4.0.0 has, so a direct call would not link there. */
    private static final Method GET_SESSION = ClassUtils.getMethod(AbstractDatabaseOperationEvent.class, "getSession");

    private final List<Watcher<?>> watchers = new CopyOnWriteArrayList<>();

    /** Weak, since a session may be abandoned with its transaction open. */
    private final Map<TransactionCoordinator, TransactionWrites> running =
            Collections.synchronizedMap(new WeakHashMap<>());

    private WriteListener() {}

    static synchronized WriteListener of(SessionFactoryImplementor factory) {
        EventListenerRegistry registry = factory.getEventListenerRegistry();
        List<FlushEventListener> present = new ArrayList<>();
        registry.getEventListenerGroup(EventType.FLUSH)
                .fireEventOnEachListener(present, (listener, list) -> list.add(listener));
        return present.stream()
                .filter(WriteListener.class::isInstance)
                .map(WriteListener.class::cast)
                .findAny()
                .orElseGet(() -> new WriteListener().addTo(registry));
    }

    void add(Watcher<?> watcher) {
        watchers.add(watcher);
    }

    void remove(Watcher<?> watcher) {
        watchers.remove(watcher);
    }

    /** Returns the writes of the session's running transaction. */
    TransactionWrites writesOf(SharedSessionContractImplementor session) {
        TransactionWrites known = running.get(session.getTransactionCoordinator());
        if (known != null) {
            return known;
        }
        TransactionWrites writes = new TransactionWrites();
        running.put(session.getTransactionCoordinator(), writes);
        session.getTransactionCoordinator().addObserver(new TransactionObserver() {
            @Override
            public void afterBegin() {}

            @Override
            public void beforeCompletion() {
                writes.beforeCommit(session);
            }

            @Override
            public void afterCompletion(boolean committed, boolean delayed) {
                session.getTransactionCoordinator().removeObserver(this);
                running.remove(session.getTransactionCoordinator());
                writes.ended(committed);
            }
        });
        return writes;
    }

    @Override
    public void onFlush(FlushEvent event) {
        TransactionWrites writes = running.get(event.getSession().getTransactionCoordinator());
        if (writes != null) {
            writes.reportIfManaged(event.getSession());
        }
    }

    private WriteListener addTo(EventListenerRegistry registry) {
        registry.getEventListenerGroup(EventType.POST_INSERT).appendListener(this::onEntity);
        registry.getEventListenerGroup(EventType.POST_UPDATE).appendListener(this::onEntity);
        registry.getEventListenerGroup(EventType.POST_UPSERT).appendListener(this::onEntity);
        registry.getEventListenerGroup(EventType.POST_DELETE).appendListener(this::onEntity);
        registry.getEventListenerGroup(EventType.POST_COLLECTION_RECREATE).appendListener(this::onCollection);
        registry.getEventListenerGroup(EventType.POST_COLLECTION_UPDATE).appendListener(this::onCollection);
        registry.getEventListenerGroup(EventType.POST_COLLECTION_REMOVE).appendListener(this::onCollection);
        registry.getEventListenerGroup(EventType.AUTO_FLUSH).appendListener(this::onAutoFlush);
        registry.getEventListenerGroup(EventType.FLUSH).appendListener(this);
        return this;
    }

    private void onEntity(AbstractDatabaseOperationEvent event) {
        String entityName = event.getPersister().getEntityName();
        if (ReflectionUtils.invokeMethod(GET_SESSION, event) instanceof SharedSessionContractImplementor session) {
            written(session, entityName, event.getId());
        } else if (watchers.stream().anyMatch(watcher -> watcher.entity().includes(entityName))) {
            throw new IllegalStateException(
                    "A cache follows the writes of %s, but Hibernate 7.1 does not tell in which transaction a StatelessSession writes. Upgrade Hibernate"
                            .formatted(entityName));
        }
    }

    /** A stateless session's event throws when asked for its session. It is followed by one for the owner anyway. */
    private void onCollection(AbstractCollectionEvent event) {
        PersistentCollection<?> collection = event.getCollection();
        if (collection != null && collection.getSession() instanceof EventSource session) {
            written(session, event.getAffectedOwnerEntityName(), event.getAffectedOwnerIdOrNull());
        }
    }

    private void onAutoFlush(AutoFlushEvent event) {
        List<Watcher<?>> touched = watchers.stream()
                .filter(watcher -> watcher.entity().isTouchedBy(event.getQuerySpaces()))
                .toList();
        if (!touched.isEmpty() && BulkStatements.causedThisAutoFlush()) {
            TransactionWrites writes = writesOf(event.getSession());
            touched.forEach(watcher -> writes.unreported(watcher).addEverything());
        }
        onFlush(event);
    }

    private void written(SharedSessionContractImplementor session, String entityName, @Nullable Object id) {
        for (Watcher<?> watcher : watchers) {
            if (id == null || !watcher.entity().includes(entityName)) {
                continue;
            }
            if (SpringSessions.inTransaction(session)) {
                writesOf(session).unreported(watcher).add(id);
            } else {
                reportAtOnce(session, watcher, id);
            }
        }
    }

    /** With no transaction of Hibernate's, the connection commits each statement, or is lent by a Spring transaction. */
    private static void reportAtOnce(SharedSessionContractImplementor session, Watcher<?> watcher, Object id) {
        WrittenIds ids = new WrittenIds();
        ids.add(id);
        if (commitsEachStatement(session)) {
            // The statement may still be waiting in a JDBC batch.
            session.getJdbcCoordinator().executeBatch();
            SpringSessions.outsideTransaction(() -> watcher.invalidate(ids));
        } else {
            watcher.invalidate(ids);
        }
    }

    private static boolean commitsEachStatement(SharedSessionContractImplementor session) {
        try {
            return session.getJdbcCoordinator()
                    .getLogicalConnection()
                    .getPhysicalConnection()
                    .getAutoCommit();
        } catch (SQLException e) {
            throw session.getJdbcServices().getSqlExceptionHelper().convert(e, "Cannot read the auto-commit mode");
        }
    }
}
