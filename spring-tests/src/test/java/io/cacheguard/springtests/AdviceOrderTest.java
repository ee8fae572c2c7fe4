package io.cacheguard.springtests;

import static io.cacheguard.springtests.Expected.always;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;

class AdviceOrderTest {

    @AutoClose
    private static final Comparison TRANSACTIONS_FIRST =
            Application.of(TransactionsFirst.class).compared();

    /** Is registered before {@code @EnableCaching}, which puts the transaction's advice outside the cache's. */
    @Configuration(proxyBeanMethods = false)
    @EnableTransactionManagement
    @Import({Permissions.class, Salaries.class})
    static class TransactionsFirst {}

    @Aspect
    @Order(Ordered.LOWEST_PRECEDENCE - 1)
    static class Permissions {
        @Before("bean(*Salaries) && execution(* find(..))")
        public void check() {
            if (!Tenant.current().equals("alice")) {
                throw new Refusal(Tenant.current() + " may not");
            }
        }
    }

    static class Salaries {
        @Transactional
        @Cacheable(cacheNames = "salaries", key = "#key")
        public String find(Object key, Supplier<String> body) {
            return body.get();
        }

        @Transactional
        @CacheEvict(cacheNames = "salaries", key = "#key")
        public void update(Object key, Runnable body) {
            body.run();
        }
    }

    @Test
    void aPermissionAspectJustOutsideTheCacheRefusesAHit() {
        TRANSACTIONS_FIRST.check(always("salary", "Refusal: bob may not", "salary", 1), run -> {
            Row row = run.row("salary");
            for (String caller : List.of("alice", "bob", "alice")) {
                run.see(() ->
                        Tenant.as(caller, () -> run.first().bean(Salaries.class).find(row.id(), row::read)));
            }
            run.see(row::reads);
        });
    }

    @Test
    void anEvictionInsideTheMethodsOwnTransactionIsHeard() {
        TRANSACTIONS_FIRST.check(always("old", "new"), run -> {
            Row row = run.row("old");
            Callable<String> read = () ->
                    Tenant.as("alice", () -> run.second().bean(Salaries.class).find(row.id(), row::read));
            run.see(read);
            run.first().bean(Salaries.class).update(row.id(), () -> row.write("new"));
            run.see(read);
        });
    }
}
