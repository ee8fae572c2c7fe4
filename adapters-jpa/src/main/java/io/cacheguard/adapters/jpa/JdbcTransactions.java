package io.cacheguard.adapters.jpa;

import java.util.Map;
import java.util.Optional;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;

/** Finds the calling thread's Spring transaction on a data source. */
final class JdbcTransactions {

    private JdbcTransactions() {}

    /** Returns the data source, or the proxy or target of it, on which the thread has a read-write transaction. */
    static Optional<DataSource> writingOn(DataSource dataSource) {
        if (!TransactionSynchronizationManager.isActualTransactionActive()
                || TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
            return Optional.empty();
        }
        for (Map.Entry<Object, Object> resource :
                TransactionSynchronizationManager.getResourceMap().entrySet()) {
            if (resource.getKey() instanceof DataSource bound
                    && resource.getValue() instanceof ConnectionHolder holder
                    && targetOf(bound).equals(targetOf(dataSource))
                    && isInTransaction(bound, holder)) {
                return Optional.of(bound);
            }
        }
        return Optional.empty();
    }

    /**
     * Spring also binds a connection that was merely used during a transaction on something else, and marks it as
     * synchronized. The connection that an ORM's transaction exposes has no such mark; a JDBC transaction's has.
     */
    private static boolean isInTransaction(DataSource bound, ConnectionHolder holder) {
        return !holder.isSynchronizedWithTransaction() || new Probe(bound).findsTransaction();
    }

    /** Looks through those proxies only that cannot lead to another user or database. */
    private static Object targetOf(Object dataSource) {
        Object source = TransactionSynchronizationUtils.unwrapResourceIfNecessary(dataSource);
        DataSource target =
                source instanceof TransactionAwareDataSourceProxy || source instanceof LazyConnectionDataSourceProxy
                        ? ((DelegatingDataSource) source).getTargetDataSource()
                        : null;
        return target == null ? source : targetOf(target);
    }

    /** Spring tells only a transaction manager whether a JDBC transaction is running. */
    private static final class Probe extends DataSourceTransactionManager {

        private static final long serialVersionUID = 1L;

        Probe(DataSource dataSource) {
            super(dataSource);
        }

        boolean findsTransaction() {
            return isExistingTransaction(doGetTransaction());
        }
    }
}
