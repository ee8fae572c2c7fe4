package io.cacheguard.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.domain.transaction.Transaction;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.beans.factory.support.StaticListableBeanFactory;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** For tests of {@link SpringTransactions} on a clock that they move. */
abstract class WatchedTransactions {

    private final AtomicLong nanos = new AtomicLong();
    final SpringTransactions transactions = new SpringTransactions(nanos::get);

    /** Treats the manager as if it were a bean. */
    final PlatformTransactionManager watched(PlatformTransactionManager manager) {
        var beans = new StaticListableBeanFactory(Map.of("transactions", transactions));
        new TransactionStarts(beans.getBeanProvider(SpringTransactions.class))
                .postProcessBeforeInitialization(manager, "manager");
        return manager;
    }

    final void pass(int seconds) {
        nanos.addAndGet(Duration.ofSeconds(seconds).toNanos());
    }

    final Transaction current() {
        return transactions.current().orElseThrow();
    }

    final void assertAge(int seconds) {
        assertThat(transactions.snapshot().age()).contains(Duration.ofSeconds(seconds));
    }

    final void assertAgeUnknown() {
        assertThat(transactions.snapshot().age()).isEmpty();
    }

    static TransactionTemplate writing(PlatformTransactionManager manager) {
        return new TransactionTemplate(manager);
    }

    static TransactionTemplate reading(PlatformTransactionManager manager) {
        TransactionTemplate template = new TransactionTemplate(manager);
        template.setReadOnly(true);
        return template;
    }

    static TransactionTemplate with(PlatformTransactionManager manager, int propagation) {
        TransactionTemplate template = new TransactionTemplate(manager);
        template.setPropagationBehavior(propagation);
        return template;
    }
}
