package io.cacheguard.application;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import io.cacheguard.domain.CacheKey;
import io.cacheguard.domain.KeyScope;
import io.cacheguard.domain.codec.KeyCodec;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Gives one cache's keys their text, which for a scoped cache begins with the scope: {@code acme/42}. */
record Keys<K>(String cache, Class<K> type, KeyCodec<K> codec, KeyScope scope) {

    static <K> K present(K key) {
        return requireNonNull(key, "A cache key must not be null");
    }

    boolean scoped() {
        return !scope.equals(KeyScope.NONE);
    }

    /** Describes what the texts mean. */
    String schema() {
        return type.getName() + (scoped() ? " by scope" : "") + '\n' + codec.schema();
    }

    CacheKey identify(K key) {
        String text = codec.encode(present(key));
        return new CacheKey(cache, scoped() ? prefix() + text : text);
    }

    /** Returns keys that stay in the calling thread's scope on any thread. */
    Keys<K> inThisScope() {
        if (!scoped()) {
            return this;
        }
        String current = scope.current();
        return new Keys<>(cache, type, codec, () -> current);
    }

    boolean inScope(CacheKey id) {
        return !scoped() || id.text().startsWith(prefix());
    }

    /** Returns the keys that an operator may mean: in the scope that the text begins with, or else in this thread's. */
    Set<CacheKey> meantBy(String typed) {
        Set<CacheKey> keys = new LinkedHashSet<>(List.of(new CacheKey(cache, typed)));
        int start = scoped() ? typed.indexOf('/') + 1 : 0;
        codec.parse(typed).forEach(key -> keys.add(identify(key)));
        if (start > 0) {
            codec.parse(typed.substring(start))
                    .forEach(key -> keys.add(new CacheKey(cache, typed.substring(0, start) + codec.encode(key))));
        }
        return keys;
    }

    private String prefix() {
        return Strings.nullToEmpty(scope.current()).replace("%", "%25").replace("/", "%2F") + '/';
    }
}
