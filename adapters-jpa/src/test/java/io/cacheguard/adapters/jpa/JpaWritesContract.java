package io.cacheguard.adapters.jpa;

import static io.cacheguard.adapters.jpa.JdbcOutboxContract.done;
import static io.cacheguard.adapters.jpa.RecordingCache.Call.CLEAR_INSIDE;
import static io.cacheguard.adapters.jpa.RecordingCache.Call.inside;
import static io.cacheguard.adapters.jpa.RecordingCache.Call.outside;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.adapters.jpa.Garage.Drill;
import io.cacheguard.adapters.jpa.Garage.Driver;
import io.cacheguard.adapters.jpa.Garage.Repair;
import io.cacheguard.adapters.jpa.Garage.Tool;
import io.cacheguard.adapters.jpa.Garage.Truck;
import io.cacheguard.adapters.jpa.Garage.Vehicle;
import io.cacheguard.adapters.jpa.Library.Author;
import io.cacheguard.adapters.jpa.Library.Copy;
import io.cacheguard.adapters.jpa.Library.Loan;
import io.cacheguard.adapters.jpa.Library.LoanId;
import io.cacheguard.adapters.jpa.Library.Place;
import io.cacheguard.domain.Subscription;
import io.cacheguard.domain.WriteSource;
import io.cacheguard.domain.outbox.Invalidation;
import io.cacheguard.domain.outbox.Outbox;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.hibernate.FlushMode;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.StatelessSession;
import org.hibernate.query.NativeQuery;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Which writes invalidate, and when, on every database. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class JpaWritesContract {

    private final List<Subscription> subscriptions = new ArrayList<>();
    private final TransactionTemplate unrelated =
            new TransactionTemplate(new DataSourceTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:")));

    private DataSource database;
    private EntityManagerFactory factory;
    private SessionFactory sessions;
    private EntityManager current;
    private TransactionTemplate transactions;
    private JdbcTemplate sql;
    private WriteSource<Long> authorWrites;
    private WriteSource<Long> vehicleWrites;
    private RecordingCache<Long> authors;
    private RecordingCache<Long> vehicles;

    abstract DataSource database();

    abstract SqlDialect dialect();

    @BeforeAll
    void openDatabase() {
        database = database();
        var unit = new LocalContainerEntityManagerFactoryBean();
        unit.setDataSource(database);
        unit.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
        unit.setManagedTypes(PersistenceManagedTypes.of(Stream.concat(Library.CLASSES.stream(), Garage.CLASSES.stream())
                .map(Class::getName)
                .toArray(String[]::new)));
        unit.setJpaPropertyMap(Map.of(
                "hibernate.hbm2ddl.auto", "create-only",
                "hibernate.generate_statistics", "true",
                "hibernate.jdbc.batch_size", "20",
                "hibernate.cache.use_second_level_cache", "false"));
        unit.afterPropertiesSet();
        factory = unit.getObject();
        sessions = factory.unwrap(SessionFactory.class);
        current = SharedEntityManagerCreator.createSharedEntityManager(factory);
        transactions = new TransactionTemplate(new JpaTransactionManager(factory));
        sql = new JdbcTemplate(database);
        new ResourceDatabasePopulator(new ClassPathResource(dialect().schema())).execute(database);
    }

    @AfterAll
    void closeDatabase() {
        factory.close();
    }

    @BeforeEach
    void fillTablesAndSubscribe() {
        factory.getSchemaManager().truncate();
        sql.update("insert into Author (id, name) values (1, 'Ann'), (2, 'Ben')");
        sql.update("insert into Vehicle (id, power) values (1, 50), (2, 300)");
        sql.update("insert into Truck (id, axles) values (2, 3)");
        sql.update("insert into Vehicle_tags (Vehicle_id, tags) values (1, 'old')");
        sql.update("insert into Vehicle_repairs (Vehicle_id, cost) values (1, 10)");
        authorWrites = JpaLoader.of(factory, Author.class, Long.class, Author::name);
        vehicleWrites = JpaWrites.of(factory, Vehicle.class, long.class);
        authors = cacheOn(authorWrites);
        vehicles = cacheOn(vehicleWrites);
    }

    @AfterEach
    void unsubscribe() {
        subscriptions.forEach(Subscription::cancel);
        subscriptions.clear();
    }

    @Test
    void theCommitsFlushIsOneCallForEachCacheOfTheEntity() {
        RecordingCache<Long> second = cacheOn(JpaWrites.of(factory, Author.class, Long.class));

        commit(() -> {
            current.find(Author.class, 1L).name = "Anna";
            current.remove(current.getReference(Author.class, 2L));
            current.persist(new Author(3, "Cy"));
        });

        assertThat(authors.take()).containsExactly(inside(1L, 2L, 3L));
        assertThat(second.take()).containsExactly(inside(1L, 2L, 3L));
        assertThat(vehicles.take()).isEmpty();
    }

    @Test
    void eachFlushReportsItsOwnWrites() {
        commit(() -> {
            current.find(Author.class, 1L).name = "Anna";
            current.flush();
            assertThat(authors.take()).containsExactly(inside(1L));

            current.merge(new Author(2, "Benny"));
            current.createQuery("from Author").getResultList();
            assertThat(authors.take()).containsExactly(inside(2L));
        });

        assertThat(authors.take()).isEmpty();
    }

    @Test
    void readingReportsNothing() {
        commit(() -> {
            current.find(Vehicle.class, 1L).tags.forEach(tag -> {});
            current.createQuery("from Author").getResultList();
            current.createNativeQuery("select * from Author", Author.class).getResultList();
            current.createNativeQuery("select 1").getResultList();
        });

        assertThat(authors.take()).isEmpty();
        assertThat(vehicles.take()).isEmpty();
    }

    @Test
    void theOutboxsRowsShareTheFateOfTheWrites() {
        try (Outbox outbox = JdbcOutbox.open(database, database, "library")) {
            authors.onCall = outbox::append;

            commit(() -> current.persist(new Author(3, "Cy")));
            transactions.executeWithoutResult(status -> {
                current.persist(new Author(4, "Di"));
                current.flush();
                status.setRollbackOnly();
            });

            assertThat(authors.take()).containsExactly(inside(3L), inside(4L));
            assertThat(done(outbox.pending(10)).values())
                    .containsExactly(new Invalidation(authors.name(), List.of("3")));
        }
    }

    @Test
    void aSubclassCountsForItsSuperclassButNotTheOtherWayRound() {
        RecordingCache<Long> trucks = cacheOn(JpaWrites.of(factory, Truck.class, Long.class));

        commit(() -> {
            current.find(Vehicle.class, 1L).colour = "red";
            current.find(Truck.class, 2L).axles = 4;
        });
        commit(() -> current.find(Truck.class, 2L).tags.add("big"));

        assertThat(vehicles.take()).containsExactly(inside(1L, 2L), inside(2L));
        assertThat(trucks.take()).containsExactly(inside(2L), inside(2L));
    }

    @Test
    void embeddablesAndCollectionsCountForTheirOwnerBeforeAndAtTheFlush() {
        List<Consumer<Vehicle>> changes = List.of(
                vehicle -> vehicle.engine.power++,
                vehicle -> vehicle.engine.repairs.get(0).cost++,
                vehicle -> vehicle.engine.repairs.add(new Repair()),
                vehicle -> vehicle.engine.repairs = new ArrayList<>(),
                vehicle -> vehicle.driver = new Driver(),
                vehicle -> vehicle.tags.add("new"),
                vehicle -> vehicle.tags.clear(),
                vehicle -> vehicle.tags = new HashSet<>(Set.of("other")),
                vehicle -> vehicle.tags = null);

        for (Consumer<Vehicle> change : changes) {
            commit(() -> {
                change.accept(current.find(Vehicle.class, 1L));
                vehicleWrites.reportPending(List.of(1L, 2L));
            });

            assertThat(vehicles.take())
                    .as("change %d", changes.indexOf(change))
                    .containsExactly(inside(1L), inside(1L));
        }
    }

    @Test
    void compositeIdsArriveAsTheCachesKeys() {
        WriteSource<Place> copyWrites = JpaWrites.of(factory, Copy.class, Place.class);
        WriteSource<LoanId> loanWrites = JpaWrites.of(factory, Loan.class, LoanId.class);
        RecordingCache<Place> copies = cacheOn(copyWrites);
        RecordingCache<LoanId> loans = cacheOn(loanWrites);
        Place place = new Place(1, "a");
        LoanId loan = new LoanId(7, "b-1");
        sql.update("insert into BookCopy (shelf, slot) values (1, 'a')");
        sql.update("insert into Loan (reader, isbn, weeks) values (7, 'b-1', 2)");

        commit(() -> {
            current.remove(current.find(Copy.class, place));
            current.find(Loan.class, loan).weeks++;
            copyWrites.reportPending(List.of(place));
            loanWrites.reportPending(List.of(loan));
        });

        assertThat(copies.take()).containsExactly(inside(place), inside(place));
        assertThat(loans.take()).containsExactly(inside(loan), inside(loan));
    }

    @Test
    void insertsThatNeedNoFlushAreReportedTogetherOrWhenRead() {
        WriteSource<Long> driverWrites = JpaWrites.of(factory, Driver.class, Long.class);
        RecordingCache<Long> drivers = cacheOn(driverWrites);
        List<Driver> hired = Stream.generate(Driver::new).limit(3).toList();

        commit(() -> {
            current.unwrap(Session.class).setHibernateFlushMode(FlushMode.MANUAL);
            current.persist(hired.get(0));
            driverWrites.reportPending(List.of(hired.get(0).id));
            current.persist(hired.get(1));
            current.persist(hired.get(2));
        });

        assertThat(drivers.take()).containsExactly(inside(hired.get(0).id), inside(hired.get(1).id, hired.get(2).id));
    }

    @Test
    void pendingWritesAreReportedOnceAndWithoutAnyStatement() {
        commit(() -> {
            current.find(Author.class, 1L).name = "Anna";
            current.remove(current.getReference(Author.class, 2L));
            current.persist(new Author(3, "Cy"));
            current.persist(new Author(4, "Di"));
            current.getReference(Author.class, 5L);
            current.find(Vehicle.class, 1L).engine.repairs.forEach(repair -> {});
            current.find(Vehicle.class, 2L);
            sessions.getStatistics().clear();

            authorWrites.reportPending(List.of(1L, 2L, 3L, 5L, 6L));
            authorWrites.reportPending(List.of(1L));
            vehicleWrites.reportPending(List.of(1L, 2L));

            assertThat(authors.take()).containsExactly(inside(1L, 2L, 3L));
            assertThat(vehicles.take()).isEmpty();
            assertThat(sessions.getStatistics().getPrepareStatementCount()).isZero();
        });
    }

    @Test
    void askingForPendingWritesOpensNoSession() {
        sessions.getStatistics().clear();

        authorWrites.reportPending(List.of(1L));
        unrelated.executeWithoutResult(status -> authorWrites.reportPending(List.of(1L)));

        assertThat(sessions.getStatistics().getSessionOpenCount()).isZero();
    }

    @Test
    void bulkStatementsClearTheirEntityOnly() {
        var delete = factory.getCriteriaBuilder().createCriteriaDelete(Author.class);
        delete.from(Author.class);

        commit(() -> {
            current.createQuery("update Author set name = 'x'").executeUpdate();
            assertThat(authors.take()).containsExactly(CLEAR_INSIDE);
        });
        commit(() -> current.createQuery(delete).executeUpdate());
        update("insert into Author (id, name) values (9, 'Ida')");

        assertThat(authors.take()).containsExactly(CLEAR_INSIDE, CLEAR_INSIDE);
        assertThat(vehicles.take()).isEmpty();
    }

    @Test
    void bulkStatementsOverSeveralTablesClear() {
        RecordingCache<Long> trucks = cacheOn(JpaWrites.of(factory, Truck.class, Long.class));
        RecordingCache<Long> tools = cacheOn(JpaWrites.of(factory, Tool.class, Long.class));
        RecordingCache<Long> drills = cacheOn(JpaWrites.of(factory, Drill.class, Long.class));
        sql.update("insert into Drill (id, weight) values (1, 1)");

        for (String statement : List.of(
                "update Truck set axles = 5",
                "update Vehicle set colour = 'red'",
                "insert into Truck (id, axles) values (3, 2)",
                "delete from Vehicle")) {
            update(statement);
            assertThat(vehicles.take()).as(statement).containsOnly(CLEAR_INSIDE);
            assertThat(trucks.take()).as(statement).containsOnly(CLEAR_INSIDE);
        }
        for (String statement : List.of("update Tool set weight = 2", "update Drill set weight = 3", "delete Tool")) {
            update(statement);
            assertThat(tools.take()).as(statement).containsOnly(CLEAR_INSIDE);
            assertThat(drills.take()).as(statement).containsOnly(CLEAR_INSIDE);
        }
        assertThat(authors.take()).isEmpty();
    }

    @Test
    void aNativeUpdateClearsEverythingInAnyFlushMode() {
        commit(() -> {
            current.unwrap(Session.class).setHibernateFlushMode(FlushMode.MANUAL);
            current.createNativeQuery("update Author set name = 'x'").executeUpdate();
        });

        assertThat(authors.take()).containsExactly(CLEAR_INSIDE);
        assertThat(vehicles.take()).containsExactly(CLEAR_INSIDE);
    }

    @Test
    void aNativeUpdateThatDeclaresItsTablesClearsThoseHoweverTheyAreSpelt() {
        for (String space : List.of("Vehicle_tags", "VEHICLE_TAGS", "public.\"vehicle_tags\"")) {
            commit(() -> current.createNativeQuery("delete from Vehicle_tags")
                    .unwrap(NativeQuery.class)
                    .addSynchronizedQuerySpace(space)
                    .executeUpdate());

            assertThat(vehicles.take()).as(space).containsExactly(CLEAR_INSIDE);
        }
        assertThat(authors.take()).isEmpty();
    }

    @Test
    void aPlainTransactionIsReportedAfterItsCommitAndNotAfterARollback() {
        List<String> seen = namesSeenByOthers();

        try (EntityManager plain = factory.createEntityManager()) {
            plain.getTransaction().begin();
            plain.find(Author.class, 2L).name = "Benny";
            plain.flush();
            plain.getTransaction().rollback();

            plain.getTransaction().begin();
            plain.find(Author.class, 1L).name = "Anna";
            plain.flush();
            plain.persist(new Author(3, "Cy"));
            plain.getTransaction().commit();

            plain.getTransaction().begin();
            plain.createQuery("update Author set name = 'x'").executeUpdate();
            plain.getTransaction().commit();
        }

        assertThat(authors.take()).containsExactly(outside(1L, 3L), outside());
        assertThat(seen).containsExactly("Anna", "x");
    }

    @Test
    void aPlainTransactionIsNotTiedToASpringTransactionAroundIt() {
        for (TransactionTemplate around : List.of(unrelated, transactions)) {
            around.executeWithoutResult(status -> {
                factory.runInTransaction(plain -> plain.find(Author.class, 1L).name += "!");

                assertThat(authors.take()).containsExactly(outside(1L));
                assertThat(TransactionSynchronizationManager.isActualTransactionActive())
                        .isTrue();
                status.setRollbackOnly();
            });
        }
    }

    @Test
    void aFlushInsideAnInnerTransactionOnAnotherDatabaseIsReportedAgainAfterIt() {
        commit(() -> {
            current.find(Author.class, 1L).name = "Anna";
            unrelated.executeWithoutResult(status -> current.flush());
            authors.take();
        });

        assertThat(authors.take()).containsExactly(inside(1L));
    }

    @Test
    void aStatelessTransactionIsReportedAfterItsCommit() {
        Vehicle vehicle = new Vehicle();
        vehicle.id = 3;
        vehicle.tags.add("new");

        sessions.inStatelessTransaction(session -> {
            session.update(new Author(1, "Anna"));
            session.delete(new Author(2, "Ben"));
            session.insert(new Author(3, "Cy"));
            session.upsert(new Author(4, "Di"));
            session.insert(vehicle);
            session.update(vehicle);
            session.delete(vehicle);
        });

        assertThat(authors.take()).containsExactly(outside(1L, 2L, 3L, 4L));
        assertThat(vehicles.take()).containsExactly(outside(3L));
    }

    @Test
    void aStatelessWriteInNoTransactionIsReportedOnceOthersCanSeeIt() {
        List<String> seen = namesSeenByOthers();

        unrelated.executeWithoutResult(status -> sessions.inStatelessSession(
                session -> session.updateMultiple(List.of(new Author(1, "Anna"), new Author(2, "Benny")))));

        assertThat(authors.take()).containsExactly(outside(1L), outside(2L));
        assertThat(seen).containsExactly("Anna", "Anna");
    }

    @Test
    void aStatelessWriteOnASpringTransactionsConnectionIsReportedInsideIt() {
        commit(() -> {
            try (StatelessSession session = sessions.openStatelessSession(DataSourceUtils.getConnection(database))) {
                session.update(new Author(1, "Anna"));
            }
        });

        assertThat(authors.take()).containsExactly(inside(1L));
    }

    @Test
    void aCancelledSubscriptionHearsNoMoreWhileOthersGoOn() {
        RecordingCache<Long> cancelled = new RecordingCache<>();
        Subscription subscription = authorWrites.reportTo(cancelled);

        factory.runInTransaction(plain -> {
            plain.persist(new Author(3, "Cy"));
            plain.flush();
            subscription.cancel();
        });
        update("delete from Author");

        assertThat(cancelled.take()).isEmpty();
        assertThat(authors.take()).containsExactly(outside(3L), CLEAR_INSIDE);
    }

    /** Lists, for each call to the authors' cache, the name that another connection then sees for the first author. */
    private List<String> namesSeenByOthers() {
        List<String> seen = new ArrayList<>();
        authors.onCall = call -> seen.add(sql.queryForObject("select name from Author where id = 1", String.class));
        return seen;
    }

    private <K> RecordingCache<K> cacheOn(WriteSource<K> writes) {
        RecordingCache<K> cache = new RecordingCache<>();
        subscriptions.add(writes.reportTo(cache));
        return cache;
    }

    private void update(String statement) {
        commit(() -> current.createQuery(statement).executeUpdate());
    }

    private void commit(Runnable work) {
        transactions.executeWithoutResult(status -> work.run());
    }
}
