package io.cacheguard.spring;

import io.cacheguard.adapters.jpa.JdbcOutbox;
import io.cacheguard.adapters.local.LocalStore;
import io.cacheguard.domain.outbox.Outbox;
import io.cacheguard.domain.store.CacheStore;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;

/**
 * Offers an {@link Outbox} in the application's database, unless it has one of its own. The in-process store gets none:
 * it cannot outlive a writer, or be cut off from one.
 */
@AutoConfiguration(after = CacheGuardAutoConfiguration.class)
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
@ConditionalOnClass(JdbcOutbox.class)
@ConditionalOnBean({CacheGuardAutoConfiguration.class, DataSource.class})
@ConditionalOnMissingBean(Outbox.class)
public final class CacheGuardOutboxAutoConfiguration {

    private final Adapters adapters;
    private final ObjectProvider<DataSource> databases;
    private final NodeShutdown shutdown;

    CacheGuardOutboxAutoConfiguration(
            CacheGuardProperties settings,
            ConfigurableListableBeanFactory beans,
            Environment environment,
            ObjectProvider<DataSource> databases,
            NodeShutdown shutdown) {
        this.adapters = new Adapters(settings, beans, environment);
        this.databases = databases;
        this.shutdown = shutdown;
    }

    @Bean(destroyMethod = "")
    @Nullable
    UpkeepPool cacheGuardUpkeepPool(CacheStore store) {
        return store instanceof LocalStore ? null : shutdown.closing(UpkeepPool.beside(database()));
    }

    @Bean(destroyMethod = "")
    @DependsOnDatabaseInitialization
    @Nullable
    Outbox cacheGuardOutbox(@Nullable UpkeepPool upkeep) {
        return upkeep == null
                ? null
                : shutdown.closing(JdbcOutbox.open(database(), upkeep.connections(), adapters.namespace()));
    }

    private DataSource database() {
        return databases.getIfUnique(() -> {
            throw new IllegalStateException(
                    "CacheGuard cannot tell which DataSource is to hold its outbox. Mark one as @Primary, or define an Outbox bean with JdbcOutbox.open");
        });
    }
}
