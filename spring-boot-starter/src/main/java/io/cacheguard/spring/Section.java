package io.cacheguard.spring;

import static java.util.Objects.requireNonNull;

import io.cacheguard.spring.Vocabulary.Guess;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.core.NestedExceptionUtils;

/** The properties that set one cache, one limit or the defaults, by setting. Whatever it refuses, it names as written. */
record Section(Map<String, Written> properties) {

    private static final String ROOT = "section";

    /** Of several properties for one setting, the first counts. */
    static Section of(Stream<Guess> properties) {
        Map<String, Written> bySetting = new HashMap<>();
        properties.forEach(guess -> bySetting.putIfAbsent(guess.meaning().setting(), guess.written()));
        bySetting.values().removeIf(written -> written.value().isEmpty());
        return new Section(bySetting);
    }

    /** Returns this section, with its gaps filled from the other. */
    Section over(Section weaker) {
        Map<String, Written> both = new HashMap<>(weaker.properties);
        both.putAll(properties);
        return new Section(both);
    }

    /** Returns the settings whose names begin with the group's and a dot. */
    Section group(String group) {
        Map<String, Written> members = new HashMap<>();
        properties.forEach((setting, written) -> {
            if (setting.startsWith(group + ".")) {
                members.put(setting.substring(group.length() + 1), written);
            }
        });
        return new Section(members);
    }

    boolean isEmpty() {
        return properties.isEmpty();
    }

    /** Returns the property of a setting that is set. */
    Written get(String setting) {
        return requireNonNull(properties.get(setting), setting);
    }

    /** Returns the names as they were written. */
    String names() {
        return properties.values().stream().map(Written::name).sorted().collect(Collectors.joining(", "));
    }

    <T> T bind(Class<T> settings) {
        MapConfigurationPropertySource values = new MapConfigurationPropertySource();
        properties.forEach((setting, written) -> values.put(ROOT + "." + setting, written.value()));
        try {
            return new Binder(values).bindOrCreate(ROOT, settings);
        } catch (BindException e) {
            throw get(e.getName().subName(1).toString())
                    .refused(String.valueOf(
                            NestedExceptionUtils.getMostSpecificCause(e).getMessage()));
        }
    }

    /** Hands a setting's value, if it has one, to a setter that may refuse it. */
    <T> void apply(String setting, @Nullable T value, Consumer<T> setter) {
        if (value == null) {
            return;
        }
        try {
            setter.accept(value);
        } catch (IllegalArgumentException refusal) {
            throw get(setting).refused(String.valueOf(refusal.getMessage()));
        }
    }
}
