package io.cacheguard.adapters.jpa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.cacheguard.adapters.jpa.Library.Author;
import io.cacheguard.adapters.jpa.Library.Copy;
import io.cacheguard.adapters.jpa.Library.Loan;
import io.cacheguard.adapters.jpa.Library.LoanId;
import io.cacheguard.adapters.jpa.Library.Place;
import io.cacheguard.adapters.jpa.Library.Review;
import jakarta.persistence.EntityManagerFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;

/** What the key sources do on every database. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class JpaKeysContract {

    private final HikariDataSource pool = new HikariDataSource();
    final JdbcTemplate sql = new JdbcTemplate(pool);
    EntityManagerFactory factory;

    abstract void connect(HikariDataSource pool);

    @BeforeAll
    void openDatabase() {
        connect(pool);
        var unit = new LocalContainerEntityManagerFactoryBean();
        unit.setDataSource(pool);
        unit.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
        unit.setManagedTypes(PersistenceManagedTypes.of(
                Library.CLASSES.stream().map(Class::getName).toArray(String[]::new)));
        unit.setJpaPropertyMap(
                Map.of("hibernate.hbm2ddl.auto", "create-only", "hibernate.cache.use_second_level_cache", "false"));
        unit.afterPropertiesSet();
        factory = unit.getObject();
    }

    @AfterAll
    void closeDatabase() {
        factory.close();
        pool.close();
    }

    @BeforeEach
    void fillTables() {
        factory.getSchemaManager().truncate();
        sql.update("insert into Author (id, name) values (1, 'Ann'), (2, 'Ben')");
    }

    @Test
    void eachScanGivesTheIdsThatExistThen() {
        JpaKeys<Long> authors = JpaKeys.of(factory, Author.class, long.class);
        assertThat(all(authors)).containsExactlyInAnyOrder(1L, 2L);

        sql.update("update Author set id = 3 where id = 1");

        assertThat(all(authors)).containsExactlyInAnyOrder(2L, 3L);
    }

    @Test
    void compositeAndInheritedIdsComeAsTheirOwnTypes() {
        sql.update("insert into BookCopy (shelf, slot) values (1, 'a'), (1, 'b')");
        sql.update("insert into Loan (reader, isbn, weeks) values (7, 'b-1', 2)");
        sql.update("insert into Review (id) values (5)");

        assertThat(all(JpaKeys.of(factory, Copy.class, Place.class)))
                .containsExactlyInAnyOrder(new Place(1, "a"), new Place(1, "b"));
        assertThat(all(JpaKeys.of(factory, Loan.class, LoanId.class))).containsExactly(new LoanId(7, "b-1"));
        assertThat(all(JpaKeys.of(factory, Review.class, Integer.class))).containsExactly(5);
    }

    @Test
    void aQueryGivesItsKeysInOrderAndWithoutNulls() {
        sql.update("insert into Book (isbn, author_id) values ('a', 2), ('b', null), ('c', 1), ('d', 2)");

        assertThat(all(JpaKeys.query(factory, "select b.author.id from Book b order by b.isbn limit 3", Long.class)))
                .containsExactly(2L, 1L);
    }

    @Test
    void aQueryGivesCompositeAndInheritedIdsToo() {
        sql.update("insert into BookCopy (shelf, slot) values (1, 'a')");
        sql.update("insert into Loan (reader, isbn, weeks) values (7, 'b-1', 2)");
        sql.update("insert into Review (id) values (5)");
        String constructed = "select new %s(l.reader, l.isbn) from Loan l".formatted(LoanId.class.getName());

        assertThat(all(JpaKeys.query(factory, "select c.place from BookCopy c", Place.class)))
                .containsExactly(new Place(1, "a"));
        assertThat(all(JpaKeys.query(factory, "select id(l) from Loan l", LoanId.class)))
                .containsExactly(new LoanId(7, "b-1"));
        assertThat(all(JpaKeys.query(factory, constructed, LoanId.class))).containsExactly(new LoanId(7, "b-1"));
        assertThat(all(JpaKeys.query(factory, "select r.id from Review r", Integer.class)))
                .containsExactly(5);
    }

    @Test
    void aConsumerThatThrowsEndsTheScanAndFreesItsConnection() {
        CancellationException enough = new CancellationException();

        assertThatThrownBy(() -> JpaKeys.of(factory, Author.class, Long.class).forEachKey(id -> {
                    throw enough;
                }))
                .isSameAs(enough);
        assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select a.id frm Author a",
                "select a.id from Writer a",
                "select a.id from Author a where a.name = :name",
                "select a from Author a",
                "select a.name from Author a",
                "select a.id, a.name from Author a",
                "delete from Author"
            })
    void aQueryThatCannotGiveKeysIsRefusedAtOnce(String jpql) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> JpaKeys.query(factory, jpql, Long.class))
                .withMessageContaining(jpql);
    }

    @Test
    void aWrongIdTypeIsRefusedAtOnce() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> JpaKeys.of(factory, Author.class, String.class))
                .withMessageContaining("idType");
    }

    private static <K> List<K> all(JpaKeys<K> source) {
        List<K> keys = new ArrayList<>();
        source.forEachKey(keys::add);
        return keys;
    }
}
