package io.cacheguard.adapters.jpa;

import static java.util.Objects.requireNonNull;

import io.cacheguard.domain.BatchLoader;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Subscription;
import io.cacheguard.domain.WriteSource;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.FindOption;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.hibernate.CacheMode;
import org.hibernate.Hibernate;
import org.hibernate.Session;
import org.hibernate.Version;

/**
 * Loads entities by id and maps them to the values that a cache holds, with one query for up to 1,000 keys.
 *
 * <p>Inside a Spring transaction it reads through that transaction's persistence context, and so sees what {@code
 * EntityManager.find} would. Anywhere else it opens a context of its own. It never uses the second-level cache.
 *
 * <p>A cache that is built on it is invalidated by the entity's writes, as {@link JpaWrites} describes.
 *
 * @param <K> the type of the entity's id
 * @param <V> the type of values
 */
public final class JpaLoader<K, V> implements BatchLoader<K, V>, WriteSource<K> {

    /** Long lists of composite ids overflow a database's parser. Hibernate splits further where a dialect needs it. */
    private static final int KEYS_PER_QUERY = 1_000;

    private static final FindOption[] FIND_OPTIONS = findOptions();

    private final PersistenceContexts contexts;
    private final WriteSource<K> writes;
    private final Class<?> entity;
    private final Function<Object, V> toValue;

    private JpaLoader(
            PersistenceContexts contexts, WriteSource<K> writes, Class<?> entity, Function<Object, V> toValue) {
        this.contexts = contexts;
        this.writes = writes;
        this.entity = entity;
        this.toValue = toValue;
    }

    /**
     * Returns a loader for one type of entity.
     *
     * @param idType the type of the entity's {@code @Id} or {@code @EmbeddedId}, or its {@code @IdClass}
     * @param toValue runs while the persistence context is open, so it may follow lazy associations; what it returns
     *     should hold no entity or lazy collection
     * @throws IllegalArgumentException if the class is no entity of this factory, or its id has another type
     */
    public static <E, K, V> JpaLoader<K, V> of(
            EntityManagerFactory factory, Class<E> entity, Class<K> idType, Function<? super E, ? extends V> toValue) {
        return new JpaLoader<>(
                new PersistenceContexts(factory),
                JpaWrites.of(factory, entity, idType),
                entity,
                row -> requireNonNull(toValue.apply(entity.cast(row)), () -> "toValue gave null for a " + entity));
    }

    @Override
    public Map<K, V> loadAll(Set<K> keys) {
        if (keys.isEmpty()) {
            return Map.of();
        }
        List<K> ids = List.copyOf(keys);
        return contexts.read(session -> {
            Map<K, V> values = new HashMap<>();
            for (int from = 0; from < ids.size(); from += KEYS_PER_QUERY) {
                loadInto(values, session, ids.subList(from, Math.min(from + KEYS_PER_QUERY, ids.size())));
            }
            return values;
        });
    }

    @Override
    public Subscription reportTo(CacheGuard<K, ?> cache) {
        return writes.reportTo(cache);
    }

    @Override
    public void reportPending(Collection<? extends K> keys) {
        writes.reportPending(keys);
    }

    /** Hibernate 7.1, which Spring Boot 4.0.0 has, always checks the session and has no option for it. */
    private static FindOption[] findOptions() {
        try {
            Object check = Class.forName("org.hibernate.SessionCheckMode")
                    .getField("ENABLED")
                    .get(null);
            return new FindOption[] {(FindOption) check, CacheMode.IGNORE};
        } catch (ReflectiveOperationException e) {
            if (!Version.getVersionString().startsWith("7.1.")) {
                throw new IllegalStateException(
                        "Hibernate %s is not supported".formatted(Version.getVersionString()), e);
            }
            return new FindOption[] {CacheMode.IGNORE};
        }
    }

    private void loadInto(Map<K, V> values, Session session, List<K> ids) {
        // One row per id, in order, with null for an absent one. The session check finds writes not yet flushed.
        List<?> rows = session.findMultiple(entity, ids, FIND_OPTIONS);
        for (int i = 0; i < ids.size(); i++) {
            Object row = Hibernate.unproxy(rows.get(i));
            if (entity.isInstance(row)) {
                values.put(ids.get(i), toValue.apply(row));
            }
        }
    }
}
