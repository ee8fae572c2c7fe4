package io.cacheguard.system.coherence;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.adapters.jpa.JpaLoader;
import io.cacheguard.application.CacheDefinition;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.event.CacheEvent;
import io.cacheguard.domain.event.CacheListener;
import io.cacheguard.system.Call;
import io.cacheguard.system.Patience;
import io.cacheguard.testkit.server.FaultProxy;
import io.cacheguard.testkit.server.RedisServer;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** A Spring Boot application in this JVM, with default settings, that caches the names of items. */
final class Application implements AutoCloseable {

    static final String NAMESPACE = "items";

    /** How it reaches its table. With JPA, its writes never call the guard. */
    enum Access {
        JDBC,
        JPA
    }

    @EnableAutoConfiguration(exclude = HibernateJpaAutoConfiguration.class)
    static class WithJdbc {}

    @EnableAutoConfiguration
    static class WithJpa {}

    final FaultProxy redisLink;
    final JdbcTemplate sql;
    final Loader<Long, String> loader;
    final CacheGuard<Long, String> names;

    private final Access access;
    private final ConfigurableApplicationContext context;
    private final Queue<CacheEvent> events = new ConcurrentLinkedQueue<>();

    Application(Access access, RedisServer redis, Database database, int connections) {
        this.access = access;
        redisLink = FaultProxy.to(redis.port());
        CacheListener listener = event -> {
            if (!(event instanceof CacheEvent.Answered)) {
                events.add(event);
            }
        };
        context = new SpringApplicationBuilder(access == Access.JPA ? WithJpa.class : WithJdbc.class)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .initializers(starting -> starting.getBeanFactory().registerSingleton("listener", listener))
                .run(
                        "--spring.application.name=" + NAMESPACE,
                        "--spring.data.jpa.repositories.enabled=false",
                        "--spring.data.redis.host=127.0.0.1",
                        "--spring.data.redis.port=" + redisLink.port(),
                        "--spring.datasource.url=" + database.server.jdbcUrl(),
                        "--spring.datasource.username=" + database.server.username(),
                        "--spring.datasource.password=" + database.server.password(),
                        "--spring.datasource.hikari.maximum-pool-size=" + connections);
        assertThat(context.getBean(PlatformTransactionManager.class))
                .isInstanceOf(access == Access.JPA ? JpaTransactionManager.class : JdbcTransactionManager.class);
        sql = context.getBean(JdbcTemplate.class);
        loader = access == Access.JPA
                ? JpaLoader.of(context.getBean(EntityManagerFactory.class), Item.class, Long.class, item -> item.name)
                : id -> sql.queryForList("select name from item where id = ?", String.class, id).stream()
                        .findFirst();
        names = define("names").build(loader);
    }

    CacheDefinition<Long, String> define(String cache) {
        return context.getBean(CacheGuards.class).define(cache, Long.class, String.class);
    }

    TransactionTemplate transaction() {
        return new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
    }

    EntityManager entities() {
        return SharedEntityManagerCreator.createSharedEntityManager(context.getBean(EntityManagerFactory.class));
    }

    /** Writes in the caller's transaction, or else in one of its own. */
    void rename(long id, String name) {
        transaction().executeWithoutResult(status -> {
            if (access == Access.JPA) {
                entities().find(Item.class, id).name = name;
                status.flush();
            } else {
                update(id, name);
                names.invalidate(id);
            }
        });
    }

    /** Writes without telling the guard. */
    void update(long id, String name) {
        sql.update("update item set name = ? where id = ?", name, id);
    }

    String name(long id) {
        return names.get(id).orElseThrow();
    }

    /** Reads on another thread, which is in no transaction. */
    String nameForOthers(long id) {
        return Call.start(() -> name(id)).result();
    }

    /** Reads until this node answers from its own memory, and expects the same name all along. */
    void keepCopy(long id, String name) {
        Patience.soon().until(() -> {
            var answer = names.answer(id);
            assertThat(answer.value()).as("an answer from %s", answer.source()).contains(name);
            return answer.source() == Source.NEAR;
        });
    }

    <E extends CacheEvent> List<E> events(Class<E> kind) {
        return events.stream().filter(kind::isInstance).map(kind::cast).toList();
    }

    void forgetEvents() {
        events.clear();
    }

    @Override
    public void close() {
        context.close();
        redisLink.close();
    }
}
