package io.cacheguard.adapters.jpa;

import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Subscription;
import io.cacheguard.domain.WriteSource;
import jakarta.persistence.EntityManagerFactory;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.hibernate.engine.spi.SessionImplementor;
import org.springframework.util.ClassUtils;

/**
 * Invalidates an entity's id when Hibernate inserts, updates or deletes that entity, a subclass of it, or one of its
 * collections. A bulk or native update that may touch its tables clears the cache; a native one touches all tables unless
 * it declares its query spaces.
 *
 * <p>A Spring transaction's writes are reported inside it, once per flush. Any other transaction's are reported when it
 * has committed, so the outbox does not cover them against a crash.
 *
 * <p>Hibernate does not tell of: plain JDBC; stored procedures; writes run as queries, such as {@code update ...
 * returning}; a stateless session's bulk and native updates; forced version increments; and what triggers and foreign
 * keys do. Nor is a write to another entity, which a cached value was also made from, a write to this one. Invalidate
 * for those yourself.
 *
 * @param <K> the type of the entity's id
 */
public final class JpaWrites<K> implements WriteSource<K> {

    private final EntityType entity;
    private final Class<K> idType;
    private final List<Watcher<K>> watchers = new CopyOnWriteArrayList<>();
    private final WriteListener listener;

    private JpaWrites(EntityType entity, Class<K> idType) {
        this.entity = entity;
        this.idType = idType;
        this.listener = WriteListener.of(entity.persister().getFactory());
    }

    /**
     * Returns the writes of one type of entity, for a cache by its id that has a loader of its own.
     *
     * @param idType the type of the entity's {@code @Id} or {@code @EmbeddedId}, or its {@code @IdClass}
     * @throws IllegalArgumentException if the class is no entity of this factory, or its id has another type
     */
    @SuppressWarnings("unchecked") // long.class is a Class<Long> too.
    public static <K> JpaWrites<K> of(EntityManagerFactory factory, Class<?> entity, Class<K> idType) {
        return new JpaWrites<>(
                EntityType.of(factory, entity, idType), (Class<K>) ClassUtils.resolvePrimitiveIfNecessary(idType));
    }

    @Override
    public Subscription reportTo(CacheGuard<K, ?> cache) {
        Watcher<K> watcher = new Watcher<>(entity, idType, cache);
        watchers.add(watcher);
        listener.add(watcher);
        return () -> {
            watcher.cancel();
            listener.remove(watcher);
            watchers.remove(watcher);
        };
    }

    @Override
    public void reportPending(Collection<? extends K> keys) {
        SessionImplementor session = SpringSessions.current(entity.persister().getFactory());
        if (session == null) {
            return;
        }
        TransactionWrites writes = listener.writesOf(session);
        UnflushedChanges changes = new UnflushedChanges(session);
        boolean due = false;
        for (Watcher<K> watcher : watchers) {
            for (K key : keys) {
                if (writes.isUnreported(watcher, key)
                        || (!writes.isReported(watcher, key) && changes.affect(entity, key))) {
                    writes.unreported(watcher).add(key);
                    due = true;
                }
            }
        }
        if (due) {
            writes.reportIfManaged(session);
        }
    }
}
