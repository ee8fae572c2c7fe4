package io.cacheguard.spring.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheguard.application.SharedCache;
import io.cacheguard.domain.store.SharedKey;
import io.cacheguard.spring.codec.FallbackValues;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.util.ByteUtils;

/**
 * Lets an operator reach the entries of one of Spring's caches. It is public for the starter's own use only.
 *
 * @param source gives null if several caches share the name, so that a key must be given whole
 */
public record SpringCacheOwner(Supplier<@Nullable RedisCache> source) implements SharedCache.Owner {

    /** The text is a key as the application would give it, or the whole key in Redis. */
    @Override
    public List<SharedKey> keysMeantBy(String typed) {
        RedisCache cache = source.get();
        if (cache == null) {
            return List.of(SharedKey.of(typed.getBytes(UTF_8)));
        }
        RedisCacheConfiguration settings = cache.getCacheConfiguration();
        String prefix = settings.usePrefix() ? settings.getKeyPrefixFor(cache.getName()) : "";
        return Stream.of(prefix + typed, typed)
                .distinct()
                .filter(text -> text.startsWith(prefix))
                .map(text -> SharedKey.of(
                        ByteUtils.getBytes(settings.getKeySerializationPair().write(text))))
                .toList();
    }

    @Override
    public Optional<String> describe(byte[] value) {
        if (FallbackValues.isNull(value)) {
            return Optional.empty();
        }
        try {
            RedisCache cache = source.get();
            return Optional.of(
                    cache == null
                            ? value.length + " bytes"
                            : String.valueOf(cache.getCacheConfiguration()
                                    .getValueSerializationPair()
                                    .read(ByteBuffer.wrap(value))));
        } catch (RuntimeException _) {
            return Optional.of(value.length + " bytes that cannot be read");
        }
    }

    @Override
    public void clear() {
        RedisCache cache = source.get();
        if (cache == null) {
            throw new IllegalArgumentException("This name stands for several caches; clear each through its manager");
        }
        cache.clear();
    }
}
