package io.cacheguard.spring.operations;

import io.cacheguard.domain.admin.CacheAdmin;
import io.cacheguard.domain.admin.Inspection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/** What the store holds for a key as it was typed, which may stand for several keys. */
record EntriesView(String cache, List<Stored> entries) implements OperationResponseBody {

    record Stored(
            String key, boolean absent, @Nullable String value, int bytes, long expiresInMillis, double loadMillis) {
        static Stored of(Inspection entry) {
            return new Stored(
                    entry.key(),
                    entry.value().isEmpty(),
                    entry.value().orElse(null),
                    entry.bytes(),
                    entry.expiresIn().toMillis(),
                    entry.loadTime().toNanos() / 1e6);
        }
    }

    static EntriesView of(CacheAdmin cache, String key) {
        return new EntriesView(
                cache.name(), cache.inspect(key).stream().map(Stored::of).toList());
    }
}
