package io.cacheguard.bootstrap.shop;

import com.zaxxer.hikari.HikariDataSource;
import io.cacheguard.application.OriginLimit;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Gives loads two thirds of the pool, so that a flood of misses leaves connections for writes and the filter's scan. */
@Configuration(proxyBeanMethods = false)
final class DatabaseLimit {

    @Bean
    OriginLimit originLimit(HikariDataSource pool) {
        return OriginLimit.builder()
                .concurrentLoads(Math.max(1, pool.getMaximumPoolSize() * 2 / 3))
                .build();
    }
}
