package io.cacheguard.spring;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/** Makes every thread-bound transaction manager tell when its transactions begin. */
final class TransactionStarts implements BeanPostProcessor, PriorityOrdered {

    private final ObjectProvider<SpringTransactions> transactions;

    TransactionStarts(ObjectProvider<SpringTransactions> transactions) {
        this.transactions = transactions;
    }

    /** Before initialization, the bean is not yet behind a proxy. */
    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof ConfigurableTransactionManager manager && bean instanceof PlatformTransactionManager) {
            transactions.ifAvailable(listening -> {
                // The manager's own collection may be immutable.
                List<TransactionExecutionListener> listeners = new ArrayList<>();
                listeners.add(new Listener(listening));
                listeners.addAll(manager.getTransactionExecutionListeners());
                manager.setTransactionExecutionListeners(listeners);
            });
        }
        return bean;
    }

    /** It is in place before ordinary post-processors are made, which may need a transaction manager. */
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    private static final class Listener implements TransactionExecutionListener {

        private record Beginning(TransactionExecution execution, Start start) {}

        private final SpringTransactions transactions;

        @SuppressWarnings("ThreadLocalUsage") // A manager may begin a transaction of another while it begins its own.
        private final ThreadLocal<@Nullable Beginning> beginning = new ThreadLocal<>();

        Listener(SpringTransactions transactions) {
            this.transactions = transactions;
        }

        @Override
        public void beforeBegin(TransactionExecution execution) {
            if (!execution.isNested()) {
                beginning.set(new Beginning(execution, transactions.beforeScope()));
            }
        }

        @Override
        public void afterBegin(TransactionExecution execution, @Nullable Throwable failure) {
            Beginning seen = beginning.get();
            beginning.remove();
            if (failure == null && seen != null && seen.execution().equals(execution)) {
                transactions.began(seen.start());
            }
        }
    }
}
