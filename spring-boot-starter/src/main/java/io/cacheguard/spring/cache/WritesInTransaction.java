package io.cacheguard.spring.cache;

import java.util.function.Consumer;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Sits inside a method's {@code @Transactional}, while the cache's own advice sits outside, and hands it the call's writes. */
final class WritesInTransaction implements MethodInterceptor {

    private static final String OFFER = Offer.class.getName();

    /** A refresh repeats the invocation on another thread, and is no write. */
    private record Offer(Thread caller, Consumer<@Nullable Object> writes) {}

    static void offer(ProxyMethodInvocation invocation, Consumer<@Nullable Object> writes) {
        invocation.setUserAttribute(OFFER, new Offer(Thread.currentThread(), writes));
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Object result = invocation.proceed();
        if (invocation instanceof ProxyMethodInvocation proxied
                && proxied.getUserAttribute(OFFER) instanceof Offer offer
                && offer.caller().equals(Thread.currentThread())
                && TransactionSynchronizationManager.isActualTransactionActive()) {
            offer.writes().accept(result);
        }
        return result;
    }
}
