package io.cacheguard.spring.cache;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** The texts of recent keys of several plain arguments. Writing such a text takes longer than the rest of a near hit. */
final class RecentKeys {
    private static final int PLACES = 4096;
    private static final int MAX_TEXT = 200;
    private static final Field ARGUMENTS = requireNonNull(ReflectionUtils.findField(SimpleKey.class, "params"));

    static {
        ReflectionUtils.makeAccessible(ARGUMENTS);
    }

    private record Known(SimpleKey key, CacheKeys.Encoded text) {}

    /** Threads may overwrite each other's, and see a record whole or not at all. */
    private final @Nullable Known[] places = new Known[PLACES];

    CacheKeys.@Nullable Encoded find(Object key) {
        Known known = key instanceof SimpleKey ? places[place(key)] : null;
        return known != null && known.key().equals(key) ? known.text() : null;
    }

    void add(Object key, CacheKeys.Encoded text) {
        if (key.getClass() == SimpleKey.class && text.text().length() <= MAX_TEXT && cannotChange(key)) {
            places[place(key)] = new Known((SimpleKey) key, text);
        }
    }

    private static int place(Object key) {
        return Math.floorMod(key.hashCode(), PLACES);
    }

    private static boolean cannotChange(Object key) {
        for (Object argument : (Object[]) requireNonNull(ReflectionUtils.getField(ARGUMENTS, key))) {
            if (!(argument == null
                    || argument instanceof String
                    || argument instanceof Enum
                    || argument instanceof UUID
                    || ClassUtils.isPrimitiveWrapper(argument.getClass()))) {
                return false;
            }
        }
        return true;
    }
}
