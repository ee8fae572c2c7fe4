package io.cacheguard.adapters.jpa;

import jakarta.persistence.EntityManagerFactory;
import java.util.Collections;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.metamodel.mapping.CompositeIdentifierMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.descriptor.java.JavaType;
import org.springframework.util.ClassUtils;

/** An entity class with its subclasses, as Hibernate maps them. */
final class EntityType {

    private final EntityPersister persister;

    /** The tables of the class, of its subclasses and of the collections that they own. */
    private final Set<String> tables = new HashSet<>();

    private EntityType(EntityPersister persister) {
        this.persister = persister;
        Set<String> spaces = new HashSet<>();
        var model = persister.getFactory().getMappingMetamodel();
        model.forEachEntityDescriptor(other -> {
            if (includes(other.getEntityName())) {
                Collections.addAll(spaces, other.getPropertySpaces());
            }
        });
        model.forEachCollectionDescriptor(collection -> {
            EntityPersister owner = collection.getOwnerEntityPersister();
            if (!collection.isInverse()
                    && (includes(owner.getEntityName()) || owner.isSubclassEntityName(persister.getEntityName()))) {
                Collections.addAll(spaces, collection.getCollectionSpaces());
            }
        });
        spaces.forEach(space -> tables.add(bareName(space)));
    }

    /** @throws IllegalArgumentException if the class is no entity of this factory, or its id has another type */
    static EntityType of(EntityManagerFactory factory, Class<?> entity, Class<?> idType) {
        EntityPersister persister = factory.unwrap(SessionFactoryImplementor.class)
                .getMappingMetamodel()
                .findEntityDescriptor(entity);
        if (persister == null) {
            throw new IllegalArgumentException(
                    "%s is not an entity of the persistence unit '%s'".formatted(entity.getName(), factory.getName()));
        }
        Class<?> actual = idTypeOf(persister);
        if (actual != ClassUtils.resolvePrimitiveIfNecessary(idType)) {
            throw new IllegalArgumentException("The id of %s is a %s, but idType is %s"
                    .formatted(entity.getName(), actual.getName(), idType.getName()));
        }
        return new EntityType(persister);
    }

    EntityPersister persister() {
        return persister;
    }

    boolean includes(String entityName) {
        return persister.isSubclassEntityName(entityName);
    }

    /** Tells whether a statement on these query spaces may touch it. None stands for all. */
    boolean isTouchedBy(Set<String> querySpaces) {
        return querySpaces.isEmpty()
                || querySpaces.stream().map(EntityType::bareName).anyMatch(tables::contains);
    }

    /** A native query's spaces are typed by hand, with or without schema and quotes, and in any case. */
    private static String bareName(String table) {
        return table.substring(table.lastIndexOf('.') + 1)
                .replace("\"", "")
                .replace("`", "")
                .strip()
                .toLowerCase(Locale.ROOT);
    }

    /** Asks Hibernate, because JPA's metamodel erases the type of an id that a generic superclass declares. */
    private static Class<?> idTypeOf(EntityPersister persister) {
        JavaType<?> id = persister.getIdentifierMapping() instanceof CompositeIdentifierMapping composite
                ? composite.getMappedIdEmbeddableTypeDescriptor().getJavaType()
                : persister.getIdentifierMapping().getJavaType();
        return ClassUtils.resolvePrimitiveIfNecessary(id.getJavaTypeClass());
    }
}
