package io.cacheguard.adapters.jpa;

import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

final class JpaLoaderOnH2Test extends JpaLoaderContract {

    @Override
    DataSource database() {
        return new DriverManagerDataSource("jdbc:h2:mem:library;DB_CLOSE_DELAY=-1");
    }
}
