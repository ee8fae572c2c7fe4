package io.cacheguard.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.cacheguard.adapters.jpa.JdbcOutbox;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.outbox.Outbox;
import io.cacheguard.testkit.server.RedisServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.flyway.autoconfigure.FlywayAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceInitializationAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.transaction.PlatformTransactionManager;

/** When an application gets an outbox, and on which connections. */
final class OutboxBeanTest {

    private static final String SCHEMA = "io/cacheguard/adapters/jpa/outbox-h2.sql";

    @AutoClose
    private static final RedisServer REDIS = RedisServer.start();

    private final ApplicationContextRunner withoutDatabase = Applications.on(REDIS)
            .withConfiguration(AutoConfigurations.of(CacheGuardOutboxAutoConfiguration.class))
            .withPropertyValues("spring.application.name=shop");
    private final ApplicationContextRunner withoutTables = withoutDatabase.withConfiguration(AutoConfigurations.of(
            DataSourceAutoConfiguration.class, DataSourceTransactionManagerAutoConfiguration.class));

    /** Its first bean needs the guards, as an application's own beans do before any initializer has had its turn. */
    private final ApplicationContextRunner eager = withoutTables.withBean(User.class);

    private final ApplicationContextRunner application = eager.withConfiguration(
                    AutoConfigurations.of(DataSourceInitializationAutoConfiguration.class))
            .withPropertyValues("spring.sql.init.schema-locations=classpath:" + SCHEMA);

    record User(CacheGuards guards) {}

    @Test
    void itOpensAfterTheSchemaScriptsAndTakesATransactionsInvalidations() {
        application.run(OutboxBeanTest::assertInvalidationsGoThroughTheOutbox);
    }

    @Test
    void itOpensAfterFlyway(@TempDir Path migrations) throws Exception {
        Files.write(migrations.resolve("V1__outbox.sql"), new ClassPathResource(SCHEMA).getContentAsByteArray());

        eager.withConfiguration(AutoConfigurations.of(FlywayAutoConfiguration.class))
                .withPropertyValues("spring.flyway.locations=filesystem:" + migrations)
                .run(OutboxBeanTest::assertInvalidationsGoThroughTheOutbox);
    }

    @Test
    void aMissingTableStopsStartUpAndNamesItsScript() {
        withoutTables.run(
                context -> assertThat(context).getFailure().hasMessageContainingAll("cacheguard_outbox", SCHEMA));
    }

    @Test
    void thereIsNoneWithTheLocalStoreOrWithoutADatabaseOrItsModule() {
        List.of(
                        withoutTables.withPropertyValues("cacheguard.store=local", "spring.application.name="),
                        withoutDatabase,
                        withoutTables.withClassLoader(new FilteredClassLoader(JdbcOutbox.class)))
                .forEach(runner -> runner.run(context -> {
                    assertThat(context).hasSingleBean(CacheGuards.class);
                    assertThat(context.getBeansOfType(Outbox.class)).isEmpty();
                }));
    }

    @Test
    void itWorksWhileTheApplicationHoldsEveryConnectionOfItsPool() {
        application
                .withPropertyValues("spring.datasource.hikari.maximum-pool-size=1")
                .run(context -> {
                    try (Connection only = context.getBean(DataSource.class).getConnection()) {
                        assertThat(context.getBean(Outbox.class).pending(1)).succeedsWithin(Duration.ofSeconds(5));
                        assertThat(only.isClosed()).isFalse();
                    }
                });
    }

    @Test
    void aDataSourceThatIsNoHikariPoolIsShared() {
        DataSource plain = databaseWithTables();
        withoutTables.withBean(DataSource.class, () -> plain).run(context -> {
            assertThat(context.getBean(UpkeepPool.class).connections()).isSameAs(plain);
            assertInvalidationsGoThroughTheOutbox(context);
        });
    }

    @Test
    void severalDataSourcesNeedAPrimaryOne() {
        ApplicationContextRunner withOne =
                withoutTables.withBean("one", DataSource.class, () -> new DriverManagerDataSource("jdbc:h2:mem:"));

        withOne.withBean("other", DataSource.class, OutboxBeanTest::databaseWithTables)
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining("@Primary"));
        withOne.withBean("other", DataSource.class, OutboxBeanTest::databaseWithTables, bean -> bean.setPrimary(true))
                .run(OutboxBeanTest::assertInvalidationsGoThroughTheOutbox);
    }

    @Test
    void theApplicationsOutboxReplacesIt() {
        DataSource database = databaseWithTables();
        withoutTables
                .withBean(DataSource.class, () -> database)
                .withBean("own", Outbox.class, () -> JdbcOutbox.open(database, database, "shop"))
                .run(context -> {
                    assertThat(context.getBeansOfType(Outbox.class)).containsOnlyKeys("own");
                    assertInvalidationsGoThroughTheOutbox(context);
                });
    }

    @Test
    void theStoreAndTheOutboxOutliveABeanThatWasMadeBeforeThem() {
        AtomicReference<Runnable> lastWords = new AtomicReference<>();
        withoutTables
                .withBean(
                        "first",
                        DisposableBean.class,
                        () -> () -> lastWords.get().run())
                .withConfiguration(AutoConfigurations.of(DataSourceInitializationAutoConfiguration.class))
                .withPropertyValues("spring.sql.init.schema-locations=classpath:" + SCHEMA)
                .run(context -> {
                    HikariDataSource upkeep =
                            (HikariDataSource) context.getBean(UpkeepPool.class).connections();
                    Outbox outbox = context.getBean(Outbox.class);
                    var echoes = Applications.echoes(context);
                    await().until(() -> echoes.get("last").isPresent() && isInRedis("last"));
                    AtomicBoolean outboxAnswered = new AtomicBoolean();
                    lastWords.set(() -> {
                        echoes.invalidate("last");
                        outbox.pending(1).toCompletableFuture().join();
                        outboxAnswered.set(true);
                    });

                    context.close();

                    assertThat(isInRedis("last")).isFalse();
                    assertThat(outboxAnswered).isTrue();
                    assertThat(upkeep.isClosed()).isTrue();
                });
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void theStartUpLineSaysWhatIsInUse(CapturedOutput output) {
        LoggingSystem.get(getClass().getClassLoader())
                .setLogLevel(CacheGuardAutoConfiguration.class.getName(), LogLevel.INFO);

        application.run(context ->
                assertThat(output).contains("RedisStore and SetNxLocks, with the namespace 'shop' and an outbox"));
        withoutDatabase.run(context -> assertThat(output).contains("'shop' and no outbox"));
    }

    @Test
    void theLeaseSettingReachesTheStampAndAWrongOneIsNamed() {
        application.withPropertyValues("cacheguard.lease=20s").run(context -> {
            JdbcTemplate database = new JdbcTemplate(context.getBean(DataSource.class));
            long inOneLease =
                    ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now().plusSeconds(20));
            await().until(() -> database.queryForList("select lasts_until from cacheguard_stamp", Long.class).stream()
                    .anyMatch(lastsUntil -> lastsUntil > inOneLease));
        });
        application
                .withPropertyValues("cacheguard.lease=0s")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("cacheguard.lease"));
    }

    private static void assertInvalidationsGoThroughTheOutbox(ApplicationContext context) {
        JdbcTemplate database = new JdbcTemplate(context.getBean(DataSource.class));
        var echoes = Applications.echoes(context);
        WatchedTransactions.writing(context.getBean(PlatformTransactionManager.class))
                .executeWithoutResult(status -> {
                    echoes.invalidate("k");
                    assertThat(database.queryForList("select namespace from cacheguard_outbox", String.class))
                            .containsExactly("shop");
                });
    }

    private static boolean isInRedis(String key) {
        return REDIS.command("EXISTS", "cacheguard:shop:{echoes:" + key + "}").equals("1");
    }

    private static DataSource databaseWithTables() {
        DataSource database = new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
        new ResourceDatabasePopulator(new ClassPathResource(SCHEMA)).execute(database);
        return database;
    }
}
