package io.cacheguard.spring;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.springframework.transaction.support.ResourceHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * Something that Spring has bound to the thread and a loader may read through, such as a persistence context or a
 * connection. The defaults are for a kind that cannot be looked into.
 */
@FunctionalInterface
interface BoundResource {

    boolean JDBC = isPresent("org.springframework.jdbc.datasource.ConnectionHolder");
    boolean HIBERNATE =
            isPresent("org.springframework.orm.jpa.EntityManagerHolder") && isPresent("org.hibernate.Session");

    static List<BoundResource> all() {
        List<BoundResource> all = new ArrayList<>();
        for (Object bound : TransactionSynchronizationManager.getResourceMap().values()) {
            if (bound instanceof ResourceHolder holder && !holder.isVoid()) {
                all.add(of(holder));
            }
        }
        return all;
    }

    /** Returns an object that lives as long as the resource, and equals no other. */
    Object identity();

    /** Tells whether it remembers nothing, so that a read through it gets what is committed then. */
    default boolean isBlank() {
        return false;
    }

    /** Tells whether it holds changes that the origin has not been sent. */
    default boolean hasChanges() {
        return false;
    }

    default boolean holdsConnection() {
        return false;
    }

    /** A connection that does not is in a transaction that Spring knows nothing of, from its first query on. */
    static boolean commitsEachStatement(Connection connection) {
        try {
            return connection.getAutoCommit();
        } catch (SQLException broken) {
            return false;
        }
    }

    private static BoundResource of(ResourceHolder holder) {
        BoundResource known = JDBC ? BoundConnection.in(holder) : null;
        if (known == null && HIBERNATE) {
            known = BoundSession.in(holder);
        }
        return known != null ? known : () -> holder;
    }

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, BoundResource.class.getClassLoader());
    }
}
