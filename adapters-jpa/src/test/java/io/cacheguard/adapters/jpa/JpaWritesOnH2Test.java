package io.cacheguard.adapters.jpa;

import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

final class JpaWritesOnH2Test extends JpaWritesContract {

    @Override
    DataSource database() {
        return new DriverManagerDataSource("jdbc:h2:mem:writes;DB_CLOSE_DELAY=-1");
    }

    @Override
    SqlDialect dialect() {
        return SqlDialect.H2;
    }
}
