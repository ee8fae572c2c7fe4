package io.cacheguard.application;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheguard.domain.AsyncLoader;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.KeySource;
import io.cacheguard.domain.Loader;
import io.cacheguard.domain.PendingWrite;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class KeyScopeTest {

    private static final Loader<Integer, String> BY_TENANT = key -> Optional.of(key + " of " + Cluster.TENANT.get());

    @AutoClose
    private final Cluster cluster = new Cluster();

    private final Guard<Integer, String> rows = cluster.node().rows(cache -> cache.keyScope(Cluster.TENANT::get));

    @AfterEach
    void leaveTheTenant() {
        Cluster.TENANT.remove();
    }

    @Test
    void eachScopeHasItsOwnEntriesAndInvalidations() {
        List<String> tenants = Arrays.asList("acme", "acme/", "acme%2F", "null", null);
        for (int round = 0; round < 2; round++) {
            assertThat(tenants)
                    .allSatisfy(
                            tenant -> assertThat(as(tenant).get(1, BY_TENANT)).contains("1 of " + tenant));
        }

        as("acme").invalidate(1);

        assertThat(tenants).filteredOn(tenant -> as(tenant).peek(1).isEmpty()).containsExactly("acme");
    }

    @Test
    void aWriteKeepsTheScopeInWhichItBegan() {
        as("acme").get(1);
        PendingWrite<Integer, String> write = as("acme").beginWrite();
        as("other").get(1);

        write.invalidateAll(List.of(1));

        assertThat(as("acme").peek(1)).isEmpty();
        assertThat(as("other").peek(1)).isPresent();
    }

    @Test
    void aLoadNeverRunsOutsideItsScope() {
        ThreadLocal<String> notCarried = ThreadLocal.withInitial(() -> "none");
        CacheGuard<Integer, String> scoped = cluster.node().rows(cache -> cache.keyScope(notCarried::get));
        notCarried.set("acme");
        CompletableFuture<Optional<String>> read = scoped.getAsync(1);
        notCarried.remove();
        cluster.settle();

        assertThat(read)
                .failsWithin(Duration.ZERO)
                .withThrowableThat()
                .withMessageContaining("outside its key's scope");
        assertThat(cluster.loads).hasValue(0);
    }

    @Test
    void withNothingToCarryTheScopeAnAsynchronousLoadBeginsOnItsCallersThread() {
        try (LocalNode node = new LocalNode()) {
            CacheGuard<Integer, String> scoped = node.guards
                    .define("rows", Integer.class, String.class)
                    .keyScope(Cluster.TENANT::get)
                    .build(BY_TENANT);
            Cluster.TENANT.set("acme");

            assertThat(scoped.getAsync(1).join()).contains("1 of acme");
        }
    }

    @Test
    void withNothingToCarryTheScopeAWaiterThatHasToTakeOverLoadsInItsScope() {
        try (LocalNode node = new LocalNode()) {
            CacheGuard<Integer, String> scoped = node.guards
                    .define("rows", Integer.class, String.class)
                    .keyScope(Cluster.TENANT::get)
                    .bypass(true)
                    .build(BY_TENANT);
            CompletableFuture<Optional<String>> first = new CompletableFuture<>();
            Cluster.TENANT.set("acme");
            var _ = scoped.answerAsync(1, (AsyncLoader<Integer, String>) key -> first);
            Thread waiter = Thread.currentThread();
            CompletableFuture<?> ended = CompletableFuture.runAsync(() -> {
                await().until(() -> waiter.getState() == Thread.State.WAITING);
                first.complete(Optional.of("too early to share"));
            });

            assertThat(scoped.getAsync(1).join()).contains("1 of acme");
            ended.join();
        }
    }

    @Test
    void aKeyFilterIsRefusedSinceItsScanHasNoScope() {
        assertThatThrownBy(() -> cluster.node()
                        .rows(cache -> cache.keyScope(Cluster.TENANT::get).keyFilter(KeySource.of(List.of(1)))))
                .hasMessageContaining("keyScope");
    }

    private CacheGuard<Integer, String> as(String tenant) {
        Cluster.TENANT.set(tenant);
        return rows;
    }
}
