package io.cacheguard.spring;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.shop.R2dbcApplication;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.outbox.Outbox;
import io.cacheguard.testkit.server.ChildProcess;
import io.cacheguard.testkit.server.RedisServer;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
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
    private static final String REDIS = "spring-data|data-redis|data-commons|lettuce|netty";
    private static final String JDBC = "Hikari|jdbc|boot-sql|adapters-jpa";

    @ParameterizedTest
    @ValueSource(strings = {JPA_AND_WEB, JPA_AND_WEB + "|Hikari", JPA_AND_WEB + "|" + JDBC})
    void anApplicationStartsAndLoadsWithout(String libraries) {
        String classPath = classPathWithout(libraries);
        assertThat(classPath).contains("spring-tx").doesNotContain("hibernate-core", "servlet-api");

        try (RedisServer redis = RedisServer.start();
                ChildProcess process = ChildProcess.start(
                        "application",
                        ChildProcess.java(
                                "-XX:TieredStopAtLevel=1",
                                "-cp",
                                classPath,
                                Application.class.getName(),
                                "--cacheguard.enabled=true",
                                "--spring.data.redis.host=127.0.0.1",
                                "--spring.data.redis.port=" + redis.port(),
                                "--spring.sql.init.schema-locations=classpath:io/cacheguard/adapters/jpa/outbox-h2.sql"),
                        output -> output.contains("Answered"))) {
            assertThat(process.output()).contains("Answered k, with an outbox: " + !libraries.contains("adapters-jpa"));
        }
    }

    @Test
    void theLocalStoreNeedsNoRedisLibraryAndNoTransactions() {
        String classPath = classPathWithout(
                JPA_AND_WEB + "|" + REDIS + "|" + JDBC + "|spring-tx|transaction|reactor|boot-cache|persistence");
        assertThat(classPath).doesNotContain("spring-tx", "spring-data", "lettuce");

        assertThat(answerOf(classPath, LocalApplication.class, "--cacheguard.store=local"))
                .isEqualTo("k");
    }

    @Test
    void anR2dbcApplicationHasTheSameBeansAsWithoutTheStarterAndRollsBack() {
        String others = JPA_AND_WEB + "|" + REDIS + "|Hikari|adapters-jpa";
        String r2dbc = File.pathSeparator + Path.of("target/r2dbc").toAbsolutePath() + File.separator + "*";

        String with = answerOf(classPathWithout(others) + r2dbc, R2dbcApplication.class);
        String without =
                answerOf(classPathWithout(others + "|spring-boot-starter(?=/target)") + r2dbc, R2dbcApplication.class);

        assertThat(with).startsWith("starter: true, rows: 0,").contains("connectionFactoryTransactionManager");
        assertThat(without).isEqualTo(with.replace("starter: true", "starter: false"));
    }

    private static String classPathWithout(String libraries) {
        Pattern left = Pattern.compile("(%s)[^/]*(\\.jar|/target/classes)$".formatted(libraries));
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(left.asPredicate().negate())
                .collect(joining(File.pathSeparator));
    }

    /** Returns what the application prints between "Answered" and a semicolon. */
    private static String answerOf(String classPath, Class<?> application, String... arguments) {
        Pattern answer = Pattern.compile("Answered (.*);");
        Stream<String> command = Stream.of("-XX:TieredStopAtLevel=1", "-cp", classPath, application.getName());
        try (ChildProcess process = ChildProcess.start(
                "application",
                ChildProcess.java(Stream.concat(command, Stream.of(arguments)).toArray(String[]::new)),
                answer.asPredicate())) {
            return answer.matcher(process.output())
                    .results()
                    .findFirst()
                    .orElseThrow()
                    .group(1);
        }
    }

    @EnableAutoConfiguration
    static class LocalApplication {

        public static void main(String[] arguments) throws IOException {
            try (var context = SpringApplication.run(LocalApplication.class, arguments)) {
                CacheGuard<String, String> echoes = context.getBean(CacheGuards.class)
                        .define("echoes", String.class, String.class)
                        .build(Optional::of);
                System.out.printf("Answered %s;%n", echoes.get("k").orElseThrow());
                System.in.transferTo(OutputStream.nullOutputStream());
            }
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
