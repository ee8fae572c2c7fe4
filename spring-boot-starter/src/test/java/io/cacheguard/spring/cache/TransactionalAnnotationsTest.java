package io.cacheguard.spring.cache;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheguard.spring.CacheGuardAutoConfiguration;
import io.cacheguard.spring.CacheGuardOutboxAutoConfiguration;
import io.cacheguard.testkit.server.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceInitializationAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcTemplateAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.boot.transaction.autoconfigure.TransactionManagerCustomizationAutoConfiguration;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Cache annotations beside {@code @Transactional}, in whichever order an application has enabled the two. */
@ParameterizedClass
@ValueSource(
        classes = {
            TransactionalAnnotationsTest.CachingFirst.class,
            TransactionalAnnotationsTest.TransactionsFirst.class,
            TransactionalAnnotationsTest.TransactionsOutside.class
        })
final class TransactionalAnnotationsTest {
    @AutoClose
    private static final RedisServer REDIS = RedisServer.start();

    private static final AtomicLong IDS = new AtomicLong();
    private static final AtomicInteger BEGUN = new AtomicInteger();
    private static ConfigurableApplicationContext context;

    @EnableCaching
    @EnableTransactionManagement
    static class CachingFirst {}

    @EnableTransactionManagement
    @EnableCaching
    static class TransactionsFirst {}

    @EnableTransactionManagement(order = 0)
    @EnableCaching
    static class TransactionsOutside {}

    @ImportAutoConfiguration({
        CacheGuardAutoConfiguration.class,
        CacheGuardCachingAutoConfiguration.class,
        CacheGuardOutboxAutoConfiguration.class,
        CacheAutoConfiguration.class,
        DataRedisAutoConfiguration.class,
        DataSourceAutoConfiguration.class,
        DataSourceInitializationAutoConfiguration.class,
        DataSourceTransactionManagerAutoConfiguration.class,
        JdbcTemplateAutoConfiguration.class,
        TransactionAutoConfiguration.class,
        TransactionManagerCustomizationAutoConfiguration.class
    })
    @Import(Names.class)
    static class Application {
        @Bean
        TransactionExecutionListener counter() {
            return new TransactionExecutionListener() {
                @Override
                public void beforeBegin(TransactionExecution transaction) {
                    BEGUN.incrementAndGet();
                }
            };
        }
    }

    @CacheConfig("names")
    static class Names {
        @Cacheable(key = "#id")
        public String find(long id, Supplier<String> body) {
            return body.get();
        }

        @Cacheable(key = "#id")
        @Transactional(readOnly = true)
        public String findReadOnly(long id, Supplier<String> body) {
            return body.get();
        }

        @Cacheable(key = "#id")
        @Transactional
        public String findOrCreate(long id, Supplier<String> body) {
            return body.get();
        }

        @CachePut(key = "#id")
        @Transactional
        public String save(long id, Supplier<String> body) {
            return body.get();
        }

        @CacheEvict(key = "#id")
        @Transactional
        public void change(long id, Runnable body) {
            body.run();
        }

        @Cacheable(cacheNames = "receipts", key = "#id")
        @CacheEvict(key = "#id")
        @Transactional
        public String changeOnce(long id, Runnable body) {
            body.run();
            return "receipt";
        }

        @CacheEvict(key = "#result")
        @Transactional
        public long changeSome(LongSupplier body) {
            return body.getAsLong();
        }

        @CacheEvict(key = "#id")
        public void forget(long id, Runnable body) {
            body.run();
        }

        @CacheEvict(key = "#id", beforeInvocation = true)
        @Transactional
        public void forgetFirst(long id, Runnable body) {
            body.run();
        }

        @Transactional
        public void inTransaction(Runnable body) {
            body.run();
        }
    }

    @Parameter
    Class<?> order;

    private final long id = IDS.incrementAndGet();
    private final Names names = context.getBean(Names.class);
    private final JdbcTemplate sql = context.getBean(JdbcTemplate.class);

    @BeforeParameterizedClassInvocation
    static void start(Class<?> order) {
        AnnotationConfigApplicationContext starting = new AnnotationConfigApplicationContext();
        TestPropertyValues.of(
                        "spring.application.name=" + order.getSimpleName(),
                        "spring.cache.type=redis",
                        "spring.data.redis.host=127.0.0.1",
                        "spring.data.redis.port=" + REDIS.port(),
                        "spring.sql.init.schema-locations=classpath:io/cacheguard/adapters/jpa/outbox-h2.sql",
                        "cacheguard.backend-timeout=20s")
                .applyTo(starting);
        starting.register(order, Application.class);
        starting.refresh();
        context = starting;
        context.getBean(JdbcTemplate.class).execute("create table item (id bigint primary key, name varchar(100))");
        // A transaction's load is cached only if it began after the node first reached Redis.
        Names names = context.getBean(Names.class);
        await().pollDelay(Duration.ZERO).until(() -> {
            long id = IDS.incrementAndGet();
            return names.findOrCreate(id, () -> "cached").equals(names.find(id, () -> "missed"));
        });
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        context.close();
    }

    @BeforeEach
    void addItem() {
        sql.update("insert into item values (?, 'old')", id);
    }

    @Test
    void aTransactionalMethodsResultIsCachedAndTheAdviceKeepsSpringsOrder() {
        long other = IDS.incrementAndGet();
        names.findReadOnly(id, this::row);
        names.findOrCreate(other, this::row);
        BEGUN.set(0);

        assertThat(List.of(names.findReadOnly(id, () -> "missed"), names.findOrCreate(other, () -> "missed")))
                .containsOnly("old");
        assertThat(BEGUN).hasValue(order == CachingFirst.class ? 0 : 2);
    }

    @Test
    void whatAFailedCommitWouldHaveReturnedIsNotCached() {
        Supplier<String> doomed = () -> {
            beforeCommit(() -> {
                throw new IllegalStateException("no commit");
            });
            return rename("uncommitted");
        };

        assertThatThrownBy(() -> names.findOrCreate(id, doomed)).hasMessage("no commit");
        assertThatThrownBy(() -> names.save(id, doomed)).hasMessage("no commit");

        assertThat(read()).isEqualTo("old");
    }

    @Test
    void aWriteHasItsOutboxRowInItsOwnTransaction() {
        List<Integer> rows = new ArrayList<>();
        Runnable count = () -> {
            await().pollInSameThread().pollDelay(Duration.ZERO).until(() -> outboxRows() == 0);
            beforeCommit(() -> rows.add(outboxRows()));
        };

        names.change(id, count);
        names.changeOnce(id, count);
        names.save(id, () -> {
            count.run();
            return "new";
        });

        assertThat(rows).hasSize(3).allMatch(found -> found > 0);
    }

    @Test
    void aWriteWhoseKeyComesFromTheResultHasItsOutboxRowInItsOwnTransactionToo() {
        read();
        await().until(() -> outboxRows() == 0);
        List<byte[]> rows = new ArrayList<>();

        names.changeSome(() -> {
            rename("new");
            beforeCommit(() -> rows.addAll(sql.queryForList("select key_texts from cacheguard_outbox", byte[].class)));
            return id;
        });

        assertThat(rows)
                .map(keys -> new String(keys, UTF_16BE))
                .singleElement()
                .asString()
                .contains("names::" + id);
        assertThat(read()).isEqualTo("new");
        await().until(() -> outboxRows() == 0);
    }

    @Test
    void whatOthersReadJustBeforeAWritesCommitIsGoneAfterIt() {
        Runnable write = () -> {
            rename("new");
            beforeCommit(() -> assertThat(readElsewhere()).isEqualTo("old"));
        };
        List<Runnable> placements = List.of(
                () -> names.change(id, write),
                () -> names.forgetFirst(id, write),
                () -> names.inTransaction(() -> names.forget(id, write)),
                () -> names.forget(id, () -> names.inTransaction(write)));

        for (Runnable placement : placements) {
            names.change(id, () -> rename("old"));
            placement.run();
            assertThat(read()).isEqualTo("new");
        }
    }

    @Test
    void aCommittedPutNeedsNoLoad() {
        names.save(id, () -> rename("new"));

        assertThat(names.find(id, () -> "missed")).isEqualTo("new");
    }

    @Test
    void aCallersTransactionReadsItsOwnPutAndNobodyElseEverDoes() {
        read();

        assertThatThrownBy(() -> names.inTransaction(() -> {
                    names.save(id, () -> rename("uncommitted"));
                    assertThat(List.of(read(), names.findReadOnly(id, this::row)))
                            .containsOnly("uncommitted");
                    assertThat(readElsewhere()).isEqualTo("old");
                    throw new IllegalStateException("roll back");
                }))
                .hasMessage("roll back");

        assertThat(read()).isEqualTo("old");
    }

    @Test
    void anEarlyEvictionOutlastsARollback() {
        read();

        assertThatThrownBy(() -> names.inTransaction(() -> names.forgetFirst(id, () -> {
                    throw new IllegalStateException("roll back");
                })))
                .hasMessage("roll back");

        assertThat(names.find(id, () -> "missed")).isEqualTo("missed");
    }

    private String read() {
        return names.find(id, this::row);
    }

    private String readElsewhere() {
        return CompletableFuture.supplyAsync(this::read).join();
    }

    private String row() {
        return sql.queryForObject("select name from item where id = ?", String.class, id);
    }

    private String rename(String name) {
        sql.update("update item set name = ? where id = ?", name, id);
        return name;
    }

    private int outboxRows() {
        return sql.queryForObject("select count(*) from cacheguard_outbox", Integer.class);
    }

    private static void beforeCommit(Runnable action) {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void beforeCommit(boolean readOnly) {
                action.run();
            }
        });
    }
}
