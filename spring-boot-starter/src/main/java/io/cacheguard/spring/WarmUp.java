package io.cacheguard.spring;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.cacheguard.application.CacheGuards;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ApplicationListener;

/** Holds readiness back until the pinned keys are warm: Boot accepts traffic once this event's listeners have returned. */
final class WarmUp implements ApplicationListener<ApplicationReadyEvent> {

    private static final Logger LOG = LoggerFactory.getLogger(WarmUp.class);

    private final ObjectProvider<CacheGuards> guards;
    private final Duration timeout;

    WarmUp(ObjectProvider<CacheGuards> guards, Duration timeout) {
        this.guards = guards;
        this.timeout = timeout;
    }

    @Override
    public void onApplicationEvent(ApplicationReadyEvent event) {
        try {
            CompletableFuture.allOf(guards.stream().map(CacheGuards::warmedUp).toArray(CompletableFuture<?>[]::new))
                    .get(timeout.toMillis(), MILLISECONDS);
        } catch (TimeoutException e) {
            LOG.warn(
                    "Pinned keys are still being warmed after {} ms (cacheguard.warm-up-timeout); the application is ready without them",
                    timeout.toMillis());
        } catch (ExecutionException e) {
            LOG.warn("Pinned keys could not be warmed; the application is ready without them", e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }
}
