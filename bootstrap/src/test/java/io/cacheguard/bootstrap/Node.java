package io.cacheguard.bootstrap;

import static org.awaitility.Awaitility.await;

import io.cacheguard.testkit.server.PostgresServer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** The service in this JVM, on a free loopback port and, unless told otherwise, an H2 database of its own. */
record Node(ConfigurableApplicationContext context) implements AutoCloseable {

    /** Starts with settings of the form {@code name=value}. */
    static Node start(String... settings) {
        Map<String, String> all = new LinkedHashMap<>();
        all.put("server.port", "0");
        all.put("spring.datasource.url", "jdbc:h2:mem:" + UUID.randomUUID());
        for (String setting : settings) {
            String[] nameAndValue = setting.split("=", 2);
            all.put(nameAndValue[0], nameAndValue[1]);
        }
        return new Node(SpringApplication.run(
                ShopService.class,
                all.entrySet().stream()
                        .map(setting -> "--" + setting.getKey() + "=" + setting.getValue())
                        .toArray(String[]::new)));
    }

    static Node on(PostgresServer postgres, int port) {
        return start(
                "spring.datasource.url=" + postgres.jdbcUrl(port),
                "spring.datasource.username=" + postgres.username(),
                "spring.datasource.password=" + postgres.password());
    }

    /** Returns once the key filter refuses absent ids, after which it scans no more. */
    Node withFilterBuilt() {
        AtomicLong absent = new AtomicLong();
        await().atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(10))
                .until(() -> caller().get("/shops/" + absent.decrementAndGet())
                        .header("Cache-Status")
                        .endsWith("filter"));
        return this;
    }

    Caller caller() {
        return callerOf("local.server.port");
    }

    Caller managementCaller() {
        return callerOf("local.management.port");
    }

    @Override
    public void close() {
        context.close();
    }

    private Caller callerOf(String port) {
        return new Caller(context.getEnvironment().getRequiredProperty(port, Integer.class));
    }
}
