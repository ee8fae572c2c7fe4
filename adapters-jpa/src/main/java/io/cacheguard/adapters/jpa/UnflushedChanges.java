package io.cacheguard.adapters.jpa;

import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.Status;
import org.hibernate.type.CollectionType;
import org.hibernate.type.ComponentType;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/** Looks at single entities of a persistence context, without flushing, loading or changing anything. */
final class UnflushedChanges {

    private final SessionImplementor session;
    private final PersistenceContext context;

    UnflushedChanges(SessionImplementor session) {
        this.session = session;
        this.context = session.getPersistenceContextInternal();
    }

    /** Tells whether the entity with this id has been persisted, changed or removed since the last flush. */
    boolean affect(EntityType type, Object id) {
        Object entity = context.getEntity(session.generateEntityKey(id, type.persister()));
        EntityEntry entry = entity == null ? null : context.getEntry(entity);
        if (entity == null || entry == null || entry.getStatus() == Status.LOADING) {
            return false;
        }
        return entry.getStatus().isDeletedOrGone() || !entry.isExistsInDatabase() || isChanged(entity, entry);
    }

    private boolean isChanged(Object entity, EntityEntry entry) {
        var persister = entry.getPersister();
        Object[] values = persister.getValues(entity);
        Object[] loaded = entry.getLoadedState();
        // A read-only entity has no loaded state, yet its collections are written.
        if (loaded == null) {
            return anyAssociationChanged(persister.getPropertyTypes(), values, values);
        }
        return anyAssociationChanged(persister.getPropertyTypes(), values, loaded)
                || (entry.requiresDirtyCheck(entity) && persister.findDirty(values, loaded, entity, session) != null);
    }

    /** Before a flush, Hibernate's dirty check sees neither into collections nor a reference that has no id yet. */
    @SuppressWarnings("ReferenceEquality") // Within a context one row is one object, and equals might load it.
    private boolean anyAssociationChanged(Type[] types, @Nullable Object[] values, @Nullable Object[] loaded) {
        for (int i = 0; i < types.length; i++) {
            if (types[i].isAssociationType() && values[i] != loaded[i]) {
                return true;
            }
            if (types[i] instanceof CollectionType type && isChanged(type, values[i])) {
                return true;
            }
            if (types[i] instanceof ComponentType embeddable
                    && anyAssociationChanged(
                            embeddable.getSubtypes(),
                            embeddable.getPropertyValues(values[i]),
                            embeddable.getPropertyValues(loaded[i]))) {
                return true;
            }
        }
        return false;
    }

    private boolean isChanged(CollectionType type, @Nullable Object value) {
        Object wrapper = value != null && type.hasHolder() ? context.getCollectionHolder(value) : value;
        if (!(wrapper instanceof PersistentCollection<?> collection)) {
            return false;
        }
        var persister = session.getFactory().getMappingMetamodel().getCollectionDescriptor(type.getRole());
        return collection.isDirty()
                || (collection.wasInitialized()
                        && persister.isMutable()
                        && collection.getStoredSnapshot() != null
                        && !collection.equalsSnapshot(persister));
    }
}
