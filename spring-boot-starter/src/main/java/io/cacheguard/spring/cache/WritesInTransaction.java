package io.cacheguard.spring.cache;

import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ObjectUtils;

/** Sits inside a method's {@code @Transactional}, while the cache's own advice sits outside, and hands it the call's writes. */
final class WritesInTransaction implements MethodInterceptor {

    private static final String WRITES = CallWrites.class.getName();

    static void offer(ProxyMethodInvocation invocation, CallWrites writes) {
        invocation.setUserAttribute(WRITES, writes);
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Object result = invocation.proceed();
        if (invocation instanceof ProxyMethodInvocation proxied
                && proxied.getUserAttribute(WRITES) instanceof CallWrites writes
                && TransactionSynchronizationManager.isActualTransactionActive()) {
            writes.returnedInTransaction(ObjectUtils.unwrapOptional(result));
        }
        return result;
    }
}
