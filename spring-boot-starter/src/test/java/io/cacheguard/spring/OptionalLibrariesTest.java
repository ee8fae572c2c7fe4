package io.cacheguard.spring;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.outbox.Outbox;
import io.cacheguard.testkit.server.ChildProcess;
import io.cacheguard.testkit.server.RedisServer;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Runs in a JVM of its own, since a filtering class loader hides nothing from the starter's own classes. */
final class OptionalLibrariesTest {

    private static final String JPA_AND_WEB =
            "hibernate|jakarta.persistence|spring-orm|data-jpa|boot-jpa|servlet|tomcat|web|flyway|redisson|zookeeper|boot-health|actuator|micrometer-core|boot-micrometer|prometheus";

    @ParameterizedTest
    @ValueSource(strings = {JPA_AND_WEB, JPA_AND_WEB + "|Hikari", JPA_AND_WEB + "|Hikari|jdbc|boot-sql|adapters-jpa"})
    void anApplicationStartsAndLoadsWithout(String libraries) {
        Pattern left = Pattern.compile("(%s)[^/]*(\\.jar|/target/classes)$".formatted(libraries));
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(left.asPredicate().negate())
                .collect(joining(File.pathSeparator));
        assertThat(classPath).contains("spring-tx").doesNotContain("hibernate-core", "servlet-api");

        try (RedisServer redis = RedisServer.start();
                ChildProcess process = ChildProcess.start(
                        "application",
                        ChildProcess.java(
                                "-XX:TieredStopAtLevel=1",
                                "-cp",
                                classPath,
                                Application.class.getName(),
                                "--spring.data.redis.host=127.0.0.1",
                                "--spring.data.redis.port=" + redis.port(),
                                "--spring.sql.init.schema-locations=classpath:io/cacheguard/adapters/jpa/outbox-h2.sql"),
                        output -> output.contains("Answered"))) {
            assertThat(process.output()).contains("Answered k, with an outbox: " + !libraries.contains("adapters-jpa"));
        }
    }

    @EnableAutoConfiguration
    static class Application {

        public static void main(String[] arguments) throws IOException {
            try (var context = SpringApplication.run(Application.class, arguments)) {
                CacheGuard<String, String> echoes = context.getBean(CacheGuards.class)
                        .define("echoes", String.class, String.class)
                        .build(Optional::of);
                TransactionSynchronizationManager.bindResource("any", new ResourceHolderSupport() {});
                System.out.printf(
                        "Answered %s, with an outbox: %b%n",
                        echoes.get("k").orElseThrow(),
                        !context.getBeansOfType(Outbox.class).isEmpty());
                System.in.transferTo(OutputStream.nullOutputStream());
            }
        }
    }
}
