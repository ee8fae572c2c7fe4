package io.cacheguard.spring;

import jakarta.persistence.EntityManager;
import org.hibernate.AssertionFailure;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.resource.jdbc.spi.LogicalConnectionImplementor;
import org.hibernate.stat.SessionStatistics;
import org.jspecify.annotations.Nullable;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.ResourceHolder;

/** A persistence context of Hibernate's, which answers with the entities that it has instead of reading them again. */
record BoundSession(SessionImplementor identity) implements BoundResource {

    static @Nullable BoundResource in(ResourceHolder holder) {
        if (!(holder instanceof EntityManagerHolder context)) {
            return null;
        }
        try {
            EntityManager manager = context.getEntityManager();
            return manager.getDelegate() instanceof SessionImplementor session ? new BoundSession(session) : null;
        } catch (IllegalStateException statelessOrClosed) {
            return null;
        }
    }

    @Override
    public boolean isBlank() {
        SessionStatistics contents = identity.getStatistics();
        return contents.getEntityCount() == 0
                && contents.getCollectionCount() == 0
                && (!holdsConnection()
                        || BoundResource.commitsEachStatement(connection().getPhysicalConnection()));
    }

    @Override
    public boolean hasChanges() {
        try {
            return identity.isDirty();
        } catch (AssertionFailure inTheMiddleOfALoad) {
            return true;
        }
    }

    @Override
    public boolean holdsConnection() {
        return connection().isPhysicallyConnected();
    }

    private LogicalConnectionImplementor connection() {
        return identity.getJdbcCoordinator().getLogicalConnection();
    }
}
