package io.cacheguard.spring;

import com.zaxxer.hikari.HikariConfigMXBean;
import com.zaxxer.hikari.HikariDataSource;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.util.ClassUtils;

/**
 * The outbox's own connections. Writers hold theirs while they wait for the outbox, so it must not need one of those.
 * This wrapper keeps the pool from being a second {@link DataSource} bean, which would turn Boot's defaults off.
 */
record UpkeepPool(DataSource connections, Runnable closing) implements AutoCloseable {

    /** The outbox uses one connection at a time. */
    private static final int SIZE = 1;

    /** Copies the settings of a Hikari pool, and shares any other kind of data source. */
    static UpkeepPool beside(DataSource application) {
        UpkeepPool own = isPresent("com.zaxxer.hikari.HikariDataSource")
                        && isPresent("org.springframework.boot.jdbc.DataSourceUnwrapper")
                ? Hikari.beside(application)
                : null;
        return own != null ? own : new UpkeepPool(application, () -> {});
    }

    @Override
    public void close() {
        closing.run();
    }

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, UpkeepPool.class.getClassLoader());
    }

    /** In a class of its own, since Hikari is optional. */
    private static final class Hikari {

        static @Nullable UpkeepPool beside(DataSource application) {
            HikariDataSource model =
                    DataSourceUnwrapper.unwrap(application, HikariConfigMXBean.class, HikariDataSource.class);
            if (model == null) {
                return null;
            }
            HikariDataSource pool = new HikariDataSource();
            model.copyStateTo(pool);
            pool.setPoolName("cacheguard-outbox");
            pool.setMaximumPoolSize(SIZE);
            pool.setMinimumIdle(SIZE);
            pool.setRegisterMbeans(false);
            return new UpkeepPool(pool, pool::close);
        }
    }
}
