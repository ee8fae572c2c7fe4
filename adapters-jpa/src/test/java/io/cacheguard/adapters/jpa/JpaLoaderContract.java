package io.cacheguard.adapters.jpa;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheguard.adapters.jpa.Library.Author;
import io.cacheguard.adapters.jpa.Library.Book;
import io.cacheguard.adapters.jpa.Library.Copy;
import io.cacheguard.adapters.jpa.Library.Loan;
import io.cacheguard.adapters.jpa.Library.LoanId;
import io.cacheguard.adapters.jpa.Library.Place;
import io.cacheguard.adapters.jpa.Library.Review;
import io.cacheguard.domain.CacheGuard;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import javax.sql.DataSource;
import org.hibernate.CacheMode;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.stat.Statistics;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What the loader does on every database, with Hibernate's second-level cache switched on. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class JpaLoaderContract {

    private EntityManagerFactory factory;
    private EntityManager current;
    private TransactionTemplate transactions;
    private JdbcTemplate sql;
    private Statistics statistics;
    private JpaLoader<Long, String> authors;

    abstract DataSource database();

    @BeforeAll
    void openDatabase() {
        DataSource database = database();
        var unit = new LocalContainerEntityManagerFactoryBean();
        unit.setDataSource(database);
        unit.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
        unit.setManagedTypes(PersistenceManagedTypes.of(
                Library.CLASSES.stream().map(Class::getName).toArray(String[]::new)));
        unit.setJpaPropertyMap(Map.of(
                "hibernate.hbm2ddl.auto", "create-only",
                "hibernate.generate_statistics", "true",
                "hibernate.cache.region.factory_class", "jcache",
                "hibernate.javax.cache.missing_cache_strategy", "create"));
        unit.afterPropertiesSet();
        factory = unit.getObject();
        current = SharedEntityManagerCreator.createSharedEntityManager(factory);
        transactions = new TransactionTemplate(new JpaTransactionManager(factory));
        sql = new JdbcTemplate(database);
        statistics = factory.unwrap(SessionFactory.class).getStatistics();
        authors = JpaLoader.of(factory, Author.class, Long.class, Author::name);
    }

    @AfterAll
    void closeDatabase() {
        factory.close();
    }

    @BeforeEach
    void fillTables() {
        factory.getSchemaManager().truncate();
        factory.getCache().evictAll();
        sql.update("insert into Author (id, name) values (1, 'Ann'), (2, 'Ben')");
        sql.update("insert into Book (isbn, author_id) values ('b-1', 1)");
        sql.update("insert into BookCopy (shelf, slot, title) values (1, 'a', 'Tides'), (9999, 'a', 'Dunes')");
        sql.update("insert into Loan (reader, isbn, weeks) values (7, 'b-1', 2), (8, 'b-2', 3)");
        statistics.clear();
    }

    @Test
    void oneKeyTakesOneQuery() throws Exception {
        assertThat(authors.load(1L)).contains("Ann");
        assertThat(statistics.getPrepareStatementCount()).isOne();
        assertThat(authors.load(3L)).isEmpty();
        assertThat(statistics.getPrepareStatementCount()).isEqualTo(2);
    }

    @Test
    void aThousandKeysTakeOneQueryThatLeavesOutTheAbsent() {
        Set<Long> keys = LongStream.range(0, 1_000).boxed().collect(toSet());

        assertThat(authors.loadAll(keys)).isEqualTo(Map.of(1L, "Ann", 2L, "Ben"));
        assertThat(statistics.getPrepareStatementCount()).isOne();
    }

    @Test
    void noKeysTakeNoConnection() {
        assertThat(authors.loadAll(Set.of())).isEmpty();
        assertThat(statistics.getConnectCount()).isZero();
    }

    @Test
    void theLargestBatchOfEmbeddedIdsIsLoadedInChunks() {
        var copies = JpaLoader.of(factory, Copy.class, Place.class, copy -> copy.title);
        Set<Place> keys = IntStream.range(0, CacheGuard.MAX_BATCH)
                .mapToObj(shelf -> new Place(shelf, "a"))
                .collect(toSet());

        assertThat(copies.loadAll(keys)).isEqualTo(Map.of(new Place(1, "a"), "Tides", new Place(9999, "a"), "Dunes"));
        assertThat(statistics.getPrepareStatementCount()).isEqualTo(10);
    }

    @Test
    void anIdClassMatchesOnAllItsColumns() {
        var loans = JpaLoader.of(factory, Loan.class, LoanId.class, loan -> loan.weeks);

        assertThat(loans.loadAll(Set.of(new LoanId(7, "b-1"), new LoanId(7, "b-2"), new LoanId(8, "b-2"))))
                .isEqualTo(Map.of(new LoanId(7, "b-1"), 2, new LoanId(8, "b-2"), 3));
        assertThat(statistics.getPrepareStatementCount()).isOne();
    }

    @Test
    void anInheritedGenericIdAndALargeObjectAreLoaded() throws Exception {
        Review review = new Review();
        review.id = 5;
        review.body = "Gripping";
        transactions.executeWithoutResult(status -> current.persist(review));

        assertThat(JpaLoader.of(factory, Review.class, Integer.class, row -> row.body)
                        .load(5))
                .contains("Gripping");
    }

    @Test
    void theMappingMayFollowALazyAssociation() throws Exception {
        assertThat(authorsOfBooks().load("b-1")).contains("Ann");
    }

    @Test
    void whatTheMappingChangesIsNotWritten() throws Exception {
        JpaLoader.of(factory, Author.class, Long.class, author -> author.name = "Changed")
                .load(1L);

        assertThat(authors.load(1L)).contains("Ann");
    }

    @Test
    void aFailingMappingClosesItsContext() {
        JpaLoader<Long, String> broken = JpaLoader.of(factory, Author.class, Long.class, author -> null);

        assertThatThrownBy(() -> broken.load(1L)).hasMessageContaining("toValue gave null");
        assertThat(statistics.getSessionCloseCount()).isOne();
    }

    @Test
    void aTransactionReadsItsOwnUnflushedWrites() {
        transactions.executeWithoutResult(status -> {
            current.find(Author.class, 1L).name = "Anna";
            current.remove(current.find(Author.class, 2L));
            current.persist(new Author(3, "Cy"));

            assertThat(authors.loadAll(Set.of(1L, 2L, 3L))).isEqualTo(Map.of(1L, "Anna", 3L, "Cy"));
            assertThat(current.unwrap(Session.class).getCacheMode()).isEqualTo(CacheMode.NORMAL);
            status.setRollbackOnly();
        });

        assertThat(authors.loadAll(Set.of(1L, 2L, 3L))).isEqualTo(Map.of(1L, "Ann", 2L, "Ben"));
    }

    @Test
    void aTransactionThatHoldsReferencesGetsTheRowsBehindThem() {
        var byField = JpaLoader.of(factory, Author.class, Long.class, author -> author.name);
        transactions.executeWithoutResult(status -> {
            current.getReference(Author.class, 1L);
            current.getReference(Author.class, 3L);

            assertThat(byField.loadAll(Set.of(1L, 3L))).isEqualTo(Map.of(1L, "Ann"));
        });
    }

    @Test
    void anOpenInViewContextIsNotUsed() throws Exception {
        try (EntityManager view = factory.createEntityManager()) {
            TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(view));
            view.find(Author.class, 1L);
            renameBehindHibernatesBack();

            assertThat(current.find(Author.class, 1L).name).isEqualTo("Ann");
            assertThat(authors.load(1L)).contains("Anna");
        } finally {
            TransactionSynchronizationManager.unbindResource(factory);
        }
    }

    @Test
    void theContextOfATransactionThatHasEndedIsNotUsed() {
        List<String> seen = new ArrayList<>();
        transactions.executeWithoutResult(status -> {
            current.find(Author.class, 1L);
            renameBehindHibernatesBack();
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCompletion(int outcome) {
                    seen.addAll(authors.loadAll(Set.of(1L)).values());
                }
            });
        });

        assertThat(seen).containsExactly("Anna");
    }

    @Test
    void theSecondLevelCacheIsNotRead() throws Exception {
        transactions.executeWithoutResult(status -> current.find(Author.class, 1L));
        renameBehindHibernatesBack();

        assertThat(authors.load(1L)).contains("Anna");
        assertThat(authorsOfBooks().load("b-1")).contains("Anna");
        transactions.executeWithoutResult(
                status -> assertThat(authors.loadAll(Set.of(1L))).containsValue("Anna"));
        transactions.executeWithoutResult(
                status -> assertThat(current.find(Author.class, 1L).name).isEqualTo("Ann"));
    }

    @Test
    void aClassThatIsNoEntityIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> JpaLoader.of(factory, Place.class, Long.class, Place::slot))
                .withMessageContaining("Library$Place is not an entity");
    }

    @Test
    void aWrongIdTypeIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> JpaLoader.of(factory, Author.class, Integer.class, Author::name))
                .withMessageContaining("is a java.lang.Long, but idType is java.lang.Integer");
    }

    private JpaLoader<String, String> authorsOfBooks() {
        return JpaLoader.of(factory, Book.class, String.class, book -> book.author.name());
    }

    private void renameBehindHibernatesBack() {
        sql.update("update Author set name = 'Anna' where id = 1");
    }
}
