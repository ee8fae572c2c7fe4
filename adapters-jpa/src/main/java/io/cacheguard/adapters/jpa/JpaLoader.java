package io.cacheguard.adapters.jpa;

import static java.util.Objects.requireNonNull;

import io.cacheguard.domain.BatchLoader;
import jakarta.persistence.EntityManagerFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.hibernate.CacheMode;
import org.hibernate.Hibernate;
import org.hibernate.Session;
import org.hibernate.SessionCheckMode;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.metamodel.mapping.CompositeIdentifierMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.descriptor.java.JavaType;
import org.springframework.util.ClassUtils;

/**
 * Loads entities by id and maps them to the values that a cache holds, with one query for up to 1,000 keys.
 *
 * <p>Inside a Spring transaction it reads through that transaction's persistence context, and so sees what {@code
 * EntityManager.find} would. Anywhere else it opens a context of its own. It never uses the second-level cache.
 *
 * @param <K> the type of the entity's id
 * @param <V> the type of values
 */
public final class JpaLoader<K, V> implements BatchLoader<K, V> {

    /** Long lists of composite ids overflow a database's parser. Hibernate splits further where a dialect needs it. */
    private static final int KEYS_PER_QUERY = 1_000;

    private final PersistenceContexts contexts;
    private final Class<?> entity;
    private final Function<Object, V> toValue;

    private JpaLoader(PersistenceContexts contexts, Class<?> entity, Function<Object, V> toValue) {
        this.contexts = contexts;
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
        Class<?> actual = idTypeOf(factory, entity);
        if (actual != ClassUtils.resolvePrimitiveIfNecessary(idType)) {
            throw new IllegalArgumentException("The id of %s is a %s, but idType is %s"
                    .formatted(entity.getName(), actual.getName(), idType.getName()));
        }
        return new JpaLoader<>(
                new PersistenceContexts(factory),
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

    private void loadInto(Map<K, V> values, Session session, List<K> ids) {
        // One row per id, in order, with null for an absent one. The session check finds writes not yet flushed.
        List<?> rows = session.findMultiple(entity, ids, SessionCheckMode.ENABLED, CacheMode.IGNORE);
        for (int i = 0; i < ids.size(); i++) {
            Object row = Hibernate.unproxy(rows.get(i));
            if (entity.isInstance(row)) {
                values.put(ids.get(i), toValue.apply(row));
            }
        }
    }

    /** Asks Hibernate, because JPA's metamodel erases the type of an id that a generic superclass declares. */
    private static Class<?> idTypeOf(EntityManagerFactory factory, Class<?> entity) {
        EntityPersister mapping = factory.unwrap(SessionFactoryImplementor.class)
                .getMappingMetamodel()
                .findEntityDescriptor(entity);
        if (mapping == null) {
            throw new IllegalArgumentException(
                    "%s is not an entity of the persistence unit '%s'".formatted(entity.getName(), factory.getName()));
        }
        JavaType<?> id = mapping.getIdentifierMapping() instanceof CompositeIdentifierMapping composite
                ? composite.getMappedIdEmbeddableTypeDescriptor().getJavaType()
                : mapping.getIdentifierMapping().getJavaType();
        return ClassUtils.resolvePrimitiveIfNecessary(id.getJavaTypeClass());
    }
}
