package io.cacheguard.bootstrap.startup;

import java.util.Map;
import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** Adds what the database that the URL names needs, so that setting a URL is all that a user has to do. */
final class DatabaseDefaults implements EnvironmentPostProcessor {

    /** H2 otherwise writes a commit to its file up to half a second after it has acknowledged it. */
    private static final Map<String, Object> H2 =
            Map.of("spring.datasource.hikari.connection-init-sql", "SET WRITE_DELAY 0; SET LOCK_TIMEOUT 10000");

    /** The driver otherwise waits forever for a server that has gone silent. In seconds. */
    private static final Map<String, Object> POSTGRESQL =
            Map.of("spring.datasource.hikari.data-source-properties.socketTimeout", "30");

    @Override
    public void postProcessEnvironment(ConfigurableEnvironment settings, SpringApplication application) {
        settings.getPropertySources()
                .addLast(new MapPropertySource(
                        "databaseDefaults", defaultsFor(settings.getProperty("spring.datasource.url", ""))));
    }

    private static Map<String, Object> defaultsFor(String url) {
        if (url.startsWith("jdbc:h2:")) {
            return H2;
        }
        if (url.startsWith("jdbc:postgresql:")) {
            return POSTGRESQL;
        }
        // The URL is not quoted, since it may hold a password. Given an empty one, Spring would keep shops in memory.
        throw new BadSettingException(
                "spring.datasource.url starts with neither 'jdbc:postgresql:' nor 'jdbc:h2:'.",
                "Give a URL like jdbc:postgresql://localhost:5432/shops, or leave the setting out to use H2 in ./data.");
    }
}
