package io.cacheguard.spring.cache;

import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.cache.Cache;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Spring's own cache during a rollout, while older instances still read it. Its faults do not fail a write. */
record FormerCache(Cache springs) {
    private static final Logger LOG = LoggerFactory.getLogger(FormerCache.class);

    /** Evicts now, and again at the end of the caller's transaction, since until then others read the old row. */
    void evict(Consumer<Cache> eviction) {
        attempt(eviction);
        if (TransactionSynchronizationManager.isSynchronizationActive()) {
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCompletion(int status) {
                    attempt(eviction);
                }
            });
        }
    }

    private void attempt(Consumer<Cache> eviction) {
        try {
            eviction.accept(springs);
        } catch (RuntimeException failure) {
            LOG.warn(
                    "Spring's entry of cache '{}' was not evicted, so older instances may serve it: {}",
                    springs.getName(),
                    failure.toString());
        }
    }
}
