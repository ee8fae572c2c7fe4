package io.cacheguard.adapters.jpa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheguard.domain.outbox.Outbox;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.transaction.support.TransactionTemplate;

final class JdbcOutboxOnH2Test extends JdbcOutboxContract {

    @Override
    DataSource database() {
        return new DriverManagerDataSource("jdbc:h2:mem:outbox;DB_CLOSE_DELAY=-1;IGNORECASE=TRUE");
    }

    @Override
    String schema() {
        return "io/cacheguard/adapters/jpa/outbox-h2.sql";
    }

    @Override
    String setTimeZone(String offset) {
        return "set time zone '%s'".formatted(offset);
    }

    @Test
    void itWorksWithNoJpaOnTheClassPath() throws Exception {
        List<URL> path = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!entry.matches(".*(hibernate|jakarta.persistence|spring-orm).*")) {
                path.add(Path.of(entry).toUri().toURL());
            }
        }
        try (var loader = new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            var user = (Callable<?>)
                    loader.loadClass(JdbcUser.class.getName()).getConstructor().newInstance();

            assertThat(user.call()).isEqualTo(1);
            assertThatThrownBy(() -> loader.loadClass("jakarta.persistence.Entity"))
                    .isInstanceOf(ClassNotFoundException.class);
        }
    }

    /** Appends a row, and counts the pending ones. */
    public static final class JdbcUser implements Callable<Integer> {

        @Override
        public Integer call() {
            var database = new JdbcDataSource();
            database.setURL("jdbc:h2:mem:plain;DB_CLOSE_DELAY=-1");
            new ResourceDatabasePopulator(new ClassPathResource(SqlDialect.H2.schema())).execute(database);
            try (Outbox outbox = JdbcOutbox.open(database, database, "plain")) {
                new TransactionTemplate(new DataSourceTransactionManager(database))
                        .executeWithoutResult(status -> outbox.append(SHOP));
                return done(outbox.pending(10)).size();
            }
        }
    }
}
