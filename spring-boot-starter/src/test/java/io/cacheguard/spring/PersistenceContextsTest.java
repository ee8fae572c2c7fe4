package io.cacheguard.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_READ_UNCOMMITTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_SUPPORTS;

import io.cacheguard.domain.transaction.Snapshot;
import io.cacheguard.spring.notes.Note;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletException;
import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** How old a snapshot is taken to be when a persistence context precedes or outlives a transaction. */
final class PersistenceContextsTest extends WatchedTransactions {

    @AutoClose
    private static final EntityManagerFactory FACTORY = factoryWithOneNote();

    private final PlatformTransactionManager manager = watched(new JpaTransactionManager(FACTORY));
    private final EntityManager entities = SharedEntityManagerCreator.createSharedEntityManager(FACTORY);

    @Test
    void anEmptyContextHasNoAgeAndNoConnection() {
        inView(() -> {
            pass(5);
            assertThat(transactions.snapshot()).isEqualTo(Snapshot.NONE);
        });
    }

    @Test
    void aContextKeepsItsConnectionAfterItsFirstQuery() {
        inView(() -> {
            readNote();
            entities.clear();
            assertThat(transactions.snapshot().holdsConnection()).isTrue();
            assertAge(0);
        });
    }

    @Test
    void aContextThatWasNeverSeenEmptyHasNoKnownAgeEvenInATransaction() {
        inView(() -> {
            readNote();
            assertAgeUnknown();
            reading(manager).executeWithoutResult(status -> assertAgeUnknown());
        });
    }

    @Test
    void aContextCountsFromTheStartOfItsRequest() {
        dispatch(DispatcherType.REQUEST, () -> {
            pass(1);
            inView(() -> {
                readNote();
                pass(2);
                assertAge(3);
                reading(manager).executeWithoutResult(status -> assertAge(3));
                writing(manager).executeWithoutResult(status -> assertAge(3));
            });
        });

        inView(() -> {
            readNote();
            assertAgeUnknown();
        });
    }

    @Test
    void aContextCountsFromWhenItWasLastSeenEmpty() {
        dispatch(
                DispatcherType.REQUEST,
                () -> inView(() -> {
                    pass(5);
                    assertAge(0);
                    readNote();
                    pass(2);
                    assertAge(2);
                }));
    }

    @Test
    void aContextFromBeforeTheRequestDoesNotCountFromIt() {
        inView(() -> {
            readNote();
            dispatch(DispatcherType.REQUEST, this::assertAgeUnknown);
        });
    }

    @Test
    void anAsynchronousDispatchIsNoNewRequest() {
        dispatch(
                DispatcherType.ASYNC,
                () -> inView(() -> {
                    readNote();
                    assertAgeUnknown();
                }));
    }

    @Test
    void whatATransactionLeavesInAContextIsAsOldAsThatTransaction() {
        inView(() -> {
            pass(5);
            reading(manager).executeWithoutResult(status -> {
                pass(2);
                assertAge(2); // The context is empty, but the transaction's snapshot is not new.
                readNote();
            });
            pass(1);
            assertAge(3);
        });
    }

    @Test
    void whatWasReadUncommittedSpoilsAContextUntilItIsEmptied() {
        inView(() -> {
            var dirty = reading(manager);
            dirty.setIsolationLevel(ISOLATION_READ_UNCOMMITTED);
            dirty.executeWithoutResult(status -> readNote());
            assertAgeUnknown();
            entities.clear();
            assertAge(0);
        });
    }

    @Test
    void aChangeThatNoTransactionWillWriteSpoilsAContext() {
        inView(() -> {
            assertAge(0);
            readNote().text = "only for this page";
            assertAgeUnknown();
            reading(manager).executeWithoutResult(status -> assertAgeUnknown());
        });
    }

    @Test
    void aTransactionsOwnContextIsAsOldAsItself() {
        writing(manager).executeWithoutResult(outer -> {
            readNote().text = "changed";
            pass(5);
            with(manager, PROPAGATION_REQUIRES_NEW).executeWithoutResult(inner -> {
                readNote();
                assertAge(0);
            });
            assertAge(5);
            outer.setRollbackOnly();
        });
    }

    @Test
    void supportsKeepsAContextWithoutATransaction() {
        with(manager, PROPAGATION_SUPPORTS).executeWithoutResult(status -> {
            assertAge(0);
            readNote();
            assertAgeUnknown();
        });
        dispatch(
                DispatcherType.REQUEST,
                () -> with(manager, PROPAGATION_SUPPORTS).executeWithoutResult(status -> {
                    readNote();
                    pass(2);
                    assertAge(2);
                }));
    }

    private Note readNote() {
        return entities.find(Note.class, 1);
    }

    private void dispatch(DispatcherType type, Runnable handler) {
        MockHttpServletRequest request = new MockHttpServletRequest();
        request.setDispatcherType(type);
        try {
            new RequestStarts(transactions)
                    .doFilter(request, new MockHttpServletResponse(), (in, out) -> handler.run());
        } catch (IOException | ServletException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void inView(Runnable work) {
        try (EntityManager context = FACTORY.createEntityManager()) {
            TransactionSynchronizationManager.bindResource(FACTORY, new EntityManagerHolder(context));
            work.run();
        } finally {
            TransactionSynchronizationManager.unbindResource(FACTORY);
        }
    }

    private static EntityManagerFactory factoryWithOneNote() {
        HibernateJpaVendorAdapter hibernate = new HibernateJpaVendorAdapter();
        hibernate.setGenerateDdl(true);
        LocalContainerEntityManagerFactoryBean bean = new LocalContainerEntityManagerFactoryBean();
        bean.setDataSource(new DriverManagerDataSource("jdbc:h2:mem:contexts;DB_CLOSE_DELAY=-1"));
        bean.setJpaVendorAdapter(hibernate);
        bean.setPackagesToScan(Note.class.getPackageName());
        bean.afterPropertiesSet();
        EntityManagerFactory factory = bean.getObject();
        factory.runInTransaction(context -> context.persist(Note.of(1, "old")));
        return factory;
    }
}
