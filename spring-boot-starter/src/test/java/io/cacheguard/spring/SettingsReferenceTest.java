package io.cacheguard.spring;

import static java.util.Map.entry;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.adapters.local.LocalLocks;
import io.cacheguard.adapters.local.LocalStore;
import io.cacheguard.application.CacheDefinition;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.application.OriginLimit;
import io.cacheguard.domain.CachePolicy;
import io.cacheguard.domain.admin.CacheStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.util.ClassUtils;
import org.springframework.util.unit.DataSize;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Keeps docs/settings.md and the IDE metadata true to the code. */
final class SettingsReferenceTest {

    private static final Pattern ROW = Pattern.compile("\\| `([a-z.-]+)` \\|[^|]*\\| `?([^|`]*)`? \\|[^|]+\\|");
    private static final String DEFAULTS = "cacheguard.defaults.";

    @Test
    void theManualHasEverySettingWithItsDefault() throws IOException {
        assertTrueToTheCode(Files.readAllLines(Path.of("../docs/settings.md")).stream()
                .map(ROW::matcher)
                .filter(Matcher::matches)
                .collect(toMap(
                        row -> row.group(1).startsWith("cacheguard.") ? row.group(1) : DEFAULTS + row.group(1),
                        row -> row.group(2))));
    }

    @Test
    void theMetadataDescribesEverySettingWithItsDefault() {
        JsonNode metadata =
                JsonMapper.shared().readTree(Path.of("src/main/resources/META-INF/spring-configuration-metadata.json"));
        Map<String, String> listed = new HashMap<>();
        for (JsonNode property : metadata.required("properties")) {
            assertThat(property.required("description").asString()).endsWith(".");
            assertThat(Pattern.compile("[\\w.$]+")
                            .matcher(property.required("type").asString())
                            .results())
                    .allMatch(type -> ClassUtils.isPresent(type.group(), null));
            listed.put(
                    property.required("name").asString(),
                    property.path("defaultValue").asString(""));
        }
        assertThat(listed.remove("cacheguard.caches")).isEmpty();
        assertThat(listed.remove("cacheguard.shared-limits")).isEmpty();
        assertTrueToTheCode(listed);
    }

    private static void assertTrueToTheCode(Map<String, String> listed) {
        assertThat(listed.keySet())
                .containsExactlyInAnyOrderElementsOf(Stream.concat(
                                Vocabulary.OF_A_NODE.stream().map(setting -> "cacheguard." + setting),
                                Vocabulary.OF_A_CACHE.stream().map(setting -> DEFAULTS + setting))
                        .toList());
        Map<String, Object> defaults = defaultsOfTheCode();
        listed.forEach((property, text) -> {
            Object expected = defaults.get(property.replace(DEFAULTS, "").replace("cacheguard.", ""));
            assertThat(
                            expected == null
                                    ? text
                                    : ApplicationConversionService.getSharedInstance()
                                            .convert(text, expected.getClass()))
                    .as("the default of %s", property)
                    .isEqualTo(expected == null ? "" : expected);
        });
    }

    /** The engine does not show {@code enabled}, {@code near-ttl}, {@code immutable} and {@code scoped}; tests of their behaviour do. */
    private static Map<String, Object> defaultsOfTheCode() {
        CacheGuardProperties node =
                new Binder(new MapConfigurationPropertySource()).bindOrCreate("cacheguard", CacheGuardProperties.class);
        CacheStatus cache = statusOfAPlainCache();
        CachePolicy policy = cache.policy();
        return Map.ofEntries(
                entry("store", node.store()),
                entry("lock", node.lockOrDefault()),
                entry("hold-time", node.holdTimeOrDefault()),
                entry("backend-timeout", node.backendTimeoutOrDefault()),
                entry("lease", node.leaseOrDefault()),
                entry("warm-up-timeout", node.warmUpTimeoutOrDefault()),
                entry("enabled", true),
                entry("near-ttl", Duration.ofSeconds(1)),
                entry("local.max-size", DataSize.ofBytes(LocalStore.DEFAULT_MAX_BYTES)),
                entry("zookeeper.connect-string", node.zookeeper().connectString()),
                entry("ttl", policy.ttl()),
                entry("absent-ttl", policy.absentTtl()),
                entry("jitter", policy.jitter()),
                entry("max-absences", policy.maxAbsences()),
                entry("early-refresh", policy.earlyRefresh()),
                entry("near-size", DataSize.ofBytes(policy.nearBytes())),
                entry("immutable", false),
                entry("await-acknowledgements", policy.awaitAcknowledgements()),
                entry("load-limit", policy.loadLimit()),
                entry("max-wait", policy.maxWait()),
                entry("replica-lag", policy.replicaLag()),
                entry("grace", policy.stale().grace()),
                entry("stale-if-error", policy.stale().ifError()),
                entry("stale-in-outage", policy.stale().inOutage()),
                entry("audit", cache.inForce().audit()),
                entry("bypass", cache.inForce().bypass()),
                entry("key-filter.expected-keys", CacheDefinition.DEFAULT_EXPECTED_KEYS),
                entry("key-filter.false-positives", CacheDefinition.DEFAULT_FALSE_POSITIVES),
                entry("scoped", true),
                entry("origin-limit.concurrent-loads", cache.inForce().concurrentLoads()),
                entry("origin-limit.max-wait", OriginLimit.DEFAULT_MAX_WAIT));
    }

    private static CacheStatus statusOfAPlainCache() {
        try (CacheGuards guards =
                CacheGuards.builder(new LocalStore(), new LocalLocks()).build()) {
            guards.define("plain", String.class, String.class).build(Optional::of);
            return guards.caches().get(0).status();
        }
    }
}
