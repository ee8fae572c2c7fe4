package io.cacheguard.spring.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.spring.Applications;
import io.cacheguard.spring.CacheVerdict;
import io.cacheguard.spring.cache.CacheGuardCachingAutoConfiguration;
import io.cacheguard.spring.operations.EntriesView.Stored;
import io.cacheguard.testkit.FakeClock;
import io.cacheguard.testkit.server.Ports;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;

/** What an operator can see of an annotated cache, and do to it. */
final class AnnotatedCacheEndpointTest {
    @EnableCaching
    static class Annotated {}

    static class Names {
        @Cacheable(cacheNames = "names", key = "#id")
        public String find(long id, String row) {
            return row;
        }
    }

    private final FakeClock clock = new FakeClock();
    private Names names;
    private CacheGuardEndpoint endpoint;

    @ParameterizedTest
    @ValueSource(strings = {"1", "names::1"})
    void anEntryIsFoundByTheMethodsKeyOrByItsKeyInRedis(String key) {
        run(() -> {
            names.find(1, "Ann");
            clock.advance(Duration.ofMinutes(4));

            assertThat(inspect(key)).singleElement().satisfies(entry -> {
                assertThat(entry.key()).isEqualTo("names::1");
                assertThat(entry.value()).isEqualTo("Ann");
                assertThat(entry.expiresInMillis())
                        .isEqualTo(Duration.ofMinutes(6).toMillis());
            });
        });
    }

    @Test
    void aCachedNullIsShownAsAnAbsence() {
        run(() -> {
            names.find(1, null);

            assertThat(inspect("1")).singleElement().matches(Stored::absent);
            assertThat(inspect("2")).isEmpty();
        });
    }

    @Test
    void invalidateRemovesOneEntryAndClearAll() {
        run(() -> {
            assertThat(readBoth("first")).containsExactly("first", "first");

            assertThat(change("invalidate", "1")).isEqualTo(204);
            assertThat(readBoth("second")).containsExactly("second", "first");

            assertThat(change("clear", null)).isEqualTo(204);
            assertThat(readBoth("third")).containsExactly("third", "third");
        });
    }

    @Test
    void warmingIsRefusedSinceOnlyACallCanRunTheMethod() {
        run(() -> {
            names.find(1, "Ann");

            assertThat(change("warm", "2")).isEqualTo(400);
        });
    }

    /** A node that has just started is asked to clear what other nodes have cached. */
    @Test
    void aCacheCanBeClearedBeforeItsFirstCall() {
        run(() -> {
            assertThat(endpoint.overview().springCaches()).containsExactly(new CacheVerdict("names", true, ""));

            assertThat(change("clear", null)).isEqualTo(204);
        });
    }

    private void run(Runnable test) {
        Applications.LOCAL
                .withConfiguration(AutoConfigurations.of(
                        CacheGuardCachingAutoConfiguration.class,
                        CacheGuardEndpointAutoConfiguration.class,
                        CacheAutoConfiguration.class,
                        DataRedisAutoConfiguration.class))
                .withUserConfiguration(Annotated.class, Names.class)
                .withBean(FakeClock.class, () -> clock)
                .withPropertyValues(
                        "management.endpoints.web.exposure.include=cacheguard",
                        "spring.cache.type=redis",
                        "spring.cache.redis.time-to-live=10m",
                        "spring.data.redis.host=127.0.0.1",
                        "spring.data.redis.port=" + Ports.free(),
                        "cacheguard.defaults.jitter=0")
                .run(context -> {
                    names = context.getBean(Names.class);
                    endpoint = context.getBean(CacheGuardEndpoint.class);
                    test.run();
                });
    }

    private List<String> readBoth(String row) {
        return List.of(names.find(1, row), names.find(2, row));
    }

    private List<Stored> inspect(String key) {
        return ((EntriesView) endpoint.inspect("entry", "names", key).getBody()).entries();
    }

    private int change(String action, String key) {
        return endpoint.change(action, "names", key, null, null, null).getStatus();
    }
}
