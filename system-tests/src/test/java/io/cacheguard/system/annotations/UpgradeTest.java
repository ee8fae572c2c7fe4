package io.cacheguard.system.annotations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.admin.CacheAdmin;
import io.cacheguard.domain.admin.Switches;
import io.cacheguard.system.Patience;
import io.cacheguard.testkit.server.RedisServer;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;

/** This version's part in moving a fleet from a release that kept annotated caches under keys of its own. */
final class UpgradeTest {
    @CacheConfig("names")
    static class Names {
        @Cacheable(key = "#id")
        public String find(long id, String row) {
            return row;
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

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    private int version;

    /** A cache that is defined in code still has the former layout, and so can leave such an entry behind. */
    @Test
    void anEntryUnderTheFormerLayoutIsNeverRead() {
        String formerKey = "cacheguard:shop:{names:Long:1}";
        try (Instance former = start()) {
            // The annotated cache has the name on that node, so the entry is written under another and renamed.
            CacheGuard<String, String> cache = former.bean(CacheGuards.class)
                    .define("former", String.class, String.class)
                    .build(_ -> Optional.of("old"));
            Patience.soon()
                    .until(() -> cache.get("k").isPresent()
                            && !redis.command("KEYS", "*{former:*").isEmpty());
            redis.command("RENAME", redis.command("KEYS", "*{former:*"), formerKey);
        }

        try (Instance upgraded = start()) {
            assertThat(upgraded.bean(Names.class).find(1, "new")).isEqualTo("new");
        }

        assertThat(redis.command("EXISTS", formerKey, "names::1")).isEqualTo("2");
    }

    /** That release's evictions miss Spring's keys, so what a new instance puts may be old until the cache is cleared. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBypassFromBeforeTheDeploymentHoldsFromTheFirstCallAndEndsSafelyAfterAClear(boolean configured) {
        try (Instance first = start()) {
            Names earlier = first.bean(Names.class);
            earlier.find(2, "the cache's first use");
            CacheAdmin operator = first.bean(CacheGuards.class).caches().getFirst();
            operator.change(_ -> new Switches(null, true, null));
            earlier.save(1, "old");

            try (Instance second = start("cacheguard.defaults.bypass=" + configured)) {
                Names later = second.bean(Names.class);
                assertThat(later.find(1, "new")).isEqualTo("new");

                operator.clear();
                operator.change(_ -> configured ? new Switches(null, false, null) : Switches.NONE);

                Patience.soon().until(() -> {
                    assertThat(later.find(1, "new")).isEqualTo("new");
                    return later.find(1, "missed").equals("new");
                });
                assertThat(earlier.find(1, "new")).isEqualTo("new");
            }
        }
    }

    /** With {@code cacheguard.rollout=prepare} that release serves Spring's own cache, as an instance with the starter off does. */
    @Test
    void everyKindOfWriteOnAPreparingInstanceOrANewOneReachesBoth() {
        try (Instance preparing = start("cacheguard.enabled=false");
                Instance upgraded = start()) {
            List<Names> both = List.of(preparing.bean(Names.class), upgraded.bean(Names.class));
            for (Names writer : both) {
                for (Runnable write :
                        List.<Runnable>of(() -> writer.save(1, row()), () -> writer.forget(1), writer::forgetAll)) {
                    for (Names loader : both) {
                        redis.command("DEL", "names::1");
                        String before = loader.find(1, row());
                        awaitEntry(before);
                        assertThat(both)
                                .allMatch(names -> names.find(1, "missed").equals(before));

                        version++;
                        write.run();

                        // Spring's own cache writes in the background.
                        Patience.soon().until(() -> !entry().contains(before));
                        assertThat(both.getLast().find(1, row())).isEqualTo(row());
                        assertThat(both.getFirst().find(1, "missed")).isEqualTo(row());
                    }
                }
            }
        }
    }

    @Test
    void anInstanceThatStillHasTheRolloutSettingDoesNotStart() {
        assertThatThrownBy(() -> start("cacheguard.rollout=prepare").close())
                .hasStackTraceContaining("cacheguard.rollout")
                .hasStackTraceContaining("has been removed");
    }

    private Instance start(String... properties) {
        return Instance.patient(Names.class, redis, "shop", properties);
    }

    private String row() {
        return "<version " + version + ">";
    }

    private void awaitEntry(String value) {
        Patience.soon().until(() -> entry().contains(value));
    }

    /** Java's serialization ends a string with its text, and what comes before is not text. */
    private String entry() {
        return redis.command(
                "EVAL", "return (redis.call('GET', KEYS[1]) or ''):match('<version.*') or ''", "1", "names::1");
    }
}
