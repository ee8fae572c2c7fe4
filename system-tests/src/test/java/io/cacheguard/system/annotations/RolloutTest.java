package io.cacheguard.system.annotations;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.system.Patience;
import io.cacheguard.testkit.server.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;

/** Instances that are one step of the rollout apart, on one Redis, both writing. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class RolloutTest {
    @CacheConfig("names")
    static class Names {
        @Cacheable(key = "#id")
        public String find(long id, Supplier<String> body) {
            return body.get();
        }

        @CachePut(key = "#id")
        public String save(long id, String name) {
            return name;
        }

        @CacheEvict
        public void forget(long id) {}

        @CacheEvict(allEntries = true)
        public void forgetAll() {}
    }

    private final RedisServer redis = RedisServer.start();
    private final Map<String, Instance> instances = Stream.of("off", "prepare", "switch", "done")
            .collect(toMap(step -> step, step -> Instance.patient(Names.class, redis, "names", step)));
    private long id;
    private String row = "first";

    @AfterAll
    void stop() {
        instances.values().forEach(Instance::close);
        redis.close();
    }

    @ParameterizedTest(name = "{0} beside {1}")
    @CsvSource({"off, prepare", "prepare, switch", "switch, done"})
    void everyKindOfWriteOnEitherReachesBoth(String older, String newer) {
        List<Names> both = Stream.of(older, newer).map(this::names).toList();
        id++;
        for (Names writer : both) {
            for (Runnable write :
                    List.<Runnable>of(() -> writer.save(id, row), () -> writer.forget(id), writer::forgetAll)) {
                both.forEach(this::awaitCachedRow);

                row = UUID.randomUUID().toString();
                write.run();

                both.forEach(this::awaitCachedRow);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "off, names::%d",
        "prepare, names::%d",
        "switch, cacheguard:names:{names:Long:%d}",
        "done, cacheguard:names:{names:Long:%d}"
    })
    void eachStepFillsTheEntriesThatItReads(String step, String entry) {
        id += 1000;

        awaitCachedRow(names(step));

        Patience.soon()
                .untilAsserted(() ->
                        assertThat(redis.command("KEYS", "*names*:" + id + "*")).isEqualTo(entry.formatted(id)));
    }

    @Test
    void aPreparingInstancesWriteReachesASwitchedOneBeforeItReturns() {
        id++;
        awaitCachedRow(names("switch"));

        names("prepare").forget(id);

        assertThat(names("switch").find(id, () -> "new")).isEqualTo("new");
    }

    private Names names(String step) {
        return instances.get(step).bean(Names.class);
    }

    /** Spring's own cache writes and evicts in the background, so its readers see the row only soon. */
    private void awaitCachedRow(Names names) {
        Patience.soon().until(() -> {
            AtomicBoolean loaded = new AtomicBoolean();
            String found = names.find(id, () -> {
                loaded.set(true);
                return row;
            });
            return found.equals(row) && !loaded.get();
        });
    }
}
