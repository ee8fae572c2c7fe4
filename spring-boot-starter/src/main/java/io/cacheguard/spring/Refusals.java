package io.cacheguard.spring;

import java.util.Map;
import java.util.function.Supplier;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.core.env.Environment;

/**
 * Names the Spring property behind a setting that the engine or an adapter refuses. They own the limits, and begin each
 * refusal with their own name for the setting.
 */
record Refusals(Environment environment) {

    private static final Map<String, String> PROPERTIES = Map.of(
            "holdTime ", "cacheguard.hold-time",
            "lease ", "cacheguard.lease",
            "maxBytes ", "cacheguard.local.max-size",
            "The ZooKeeper connect string ", "cacheguard.zookeeper.connect-string");

    <T> T named(Supplier<T> configuration) {
        try {
            return configuration.get();
        } catch (IllegalArgumentException refusal) {
            throw translate(refusal);
        }
    }

    private RuntimeException translate(IllegalArgumentException refusal) {
        String reason = String.valueOf(refusal.getMessage());
        return PROPERTIES.entrySet().stream()
                .filter(setting -> reason.startsWith(setting.getKey()))
                .map(Map.Entry::getValue)
                .<RuntimeException>map(property -> new InvalidConfigurationPropertyValueException(
                        property, environment.getProperty(property), reason))
                .findFirst()
                .orElse(refusal);
    }
}
