package io.cacheguard.adapters.jpa;

import com.zaxxer.hikari.HikariDataSource;

final class JpaKeysOnH2Test extends JpaKeysContract {

    @Override
    void connect(HikariDataSource pool) {
        pool.setJdbcUrl("jdbc:h2:mem:keys");
    }
}
