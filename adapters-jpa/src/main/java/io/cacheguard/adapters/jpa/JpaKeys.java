package io.cacheguard.adapters.jpa;

import io.cacheguard.domain.KeySource;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.criteria.Selection;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.hibernate.SessionFactory;
import org.hibernate.StatelessSession;
import org.hibernate.query.SelectionQuery;
import org.springframework.util.ClassUtils;

/**
 * Streams keys from the database, for a key filter or for pinning. A scan is one query, which holds one connection and
 * fetches 1,000 rows at a time. MySQL's own driver does so only with {@code useCursorFetch=true}.
 *
 * @param <K> the type of keys
 */
public final class JpaKeys<K> implements KeySource<K> {

    private static final int ROWS_PER_FETCH = 1_000;

    private final SessionFactory sessions;
    private final String jpql;
    private final Class<K> keyType;

    private JpaKeys(SessionFactory sessions, String jpql, Class<K> keyType) {
        this.sessions = sessions;
        this.jpql = jpql;
        this.keyType = keyType;
    }

    /**
     * Returns the ids of all rows of an entity and its subclasses.
     *
     * @param idType the type of the entity's {@code @Id} or {@code @EmbeddedId}, or its {@code @IdClass}
     * @throws IllegalArgumentException if the class is no entity of this factory, or its id has another type
     */
    public static <K> JpaKeys<K> of(EntityManagerFactory factory, Class<?> entity, Class<K> idType) {
        String name = EntityType.of(factory, entity, idType).persister().getJpaEntityName();
        return new JpaKeys<>(factory.unwrap(SessionFactory.class), "select id(e) from " + name + " e", idType);
    }

    /**
     * Returns the keys that a query selects, such as {@code select p.id from Product p order by p.sales desc limit 100}.
     * A key of several columns is made with {@code select new}. Nulls are left out.
     *
     * @throws IllegalArgumentException if the query is malformed, has parameters, or selects another type
     */
    public static <K> JpaKeys<K> query(EntityManagerFactory factory, String jpql, Class<K> keyType) {
        JpaKeys<K> keys = new JpaKeys<>(factory.unwrap(SessionFactory.class), jpql, keyType);
        keys.sessions.inStatelessSession(keys::check);
        return keys;
    }

    /** Takes a transaction, outside which PostgreSQL's driver reads the whole result at once. */
    @Override
    public void forEachKey(Consumer<? super K> consumer) {
        sessions.inStatelessTransaction(session -> {
            try (Stream<K> keys = queryIn(session).getResultStream()) {
                keys.filter(Objects::nonNull).forEach(consumer);
            }
        });
    }

    /** Scans run in the background, where a mistake would only be logged. */
    private void check(StatelessSession session) {
        try {
            if (queryIn(session).getParameterMetadata().getParameterCount() > 0) {
                throw new IllegalArgumentException("it has parameters, which nothing would set");
            }
            // Hibernate would look for a constructor that takes what is selected, and only once there are rows.
            Selection<?> selected =
                    session.getCriteriaBuilder().createQuery(jpql, Object.class).getSelection();
            Class<?> type = selected.getJavaType();
            if (selected.isCompoundSelection() && type != keyType) {
                throw new IllegalArgumentException("it selects several values, which only 'select new' joins");
            }
            if (type != null && !ClassUtils.isAssignable(keyType, type) && !type.isAssignableFrom(keyType)) {
                throw new IllegalArgumentException("it selects " + type.getTypeName());
            }
        } catch (RuntimeException e) {
            throw new IllegalArgumentException(
                    "The query '%s' cannot give keys of %s: %s".formatted(jpql, keyType, e.getMessage()), e);
        }
    }

    private SelectionQuery<K> queryIn(StatelessSession session) {
        return session.createSelectionQuery(jpql, keyType).setFetchSize(ROWS_PER_FETCH);
    }
}
