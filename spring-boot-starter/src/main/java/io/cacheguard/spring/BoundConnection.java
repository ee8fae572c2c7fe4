package io.cacheguard.spring;

import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHandle;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.ResourceHolder;

/** A JDBC connection, which Spring also keeps bound without a transaction, as under SUPPORTS. */
record BoundConnection(ConnectionHolder identity) implements BoundResource {

    static @Nullable BoundResource in(ResourceHolder holder) {
        return holder instanceof ConnectionHolder connection ? new BoundConnection(connection) : null;
    }

    @Override
    public boolean isBlank() {
        ConnectionHandle handle = identity.getConnectionHandle();
        return handle == null || BoundResource.commitsEachStatement(handle.getConnection());
    }

    @Override
    public boolean holdsConnection() {
        return identity.getConnectionHandle() != null;
    }
}
