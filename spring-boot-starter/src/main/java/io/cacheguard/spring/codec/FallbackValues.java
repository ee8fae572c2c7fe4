package io.cacheguard.spring.codec;

import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.support.NullValue;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;
import org.springframework.data.redis.serializer.SerializationException;
import org.springframework.data.redis.util.ByteUtils;

/**
 * A cache's own serializer, and the compact one for what Java serialization cannot write. Any other serializer may hide or encrypt,
 * and so is never worked around.
 */
public record FallbackValues(SerializationPair<Object> own, Supplier<CompactSerializer> compact) {
    private static final SerializationPair<Object> JAVA =
            RedisCacheConfiguration.defaultCacheConfig().getValueSerializationPair();
    private static final byte[] NULL = ByteUtils.getBytes(JAVA.write(NullValue.INSTANCE));

    /** Tells whether these are the bytes that Spring stores for null, whatever the serializer. */
    public static boolean isNull(byte[] bytes) {
        return Arrays.equals(bytes, NULL);
    }

    public @Nullable Object read(ByteBuffer bytes) {
        return CompactSerializer.wrote(bytes) && isJava()
                ? compact.get().deserialize(ByteUtils.getBytes(bytes))
                : own.read(bytes);
    }

    /** Writes a value, whose method may have declared its type. */
    public ByteBuffer write(Object value, @Nullable Type declared) {
        try {
            return own.write(value);
        } catch (SerializationException | IllegalStateException failure) {
            if (!isJava()) {
                throw failure;
            }
            return ByteBuffer.wrap(compact.get().serialize(value, declared));
        }
    }

    private boolean isJava() {
        try {
            return own.write("").equals(JAVA.write(""));
        } catch (RuntimeException _) {
            return false;
        }
    }
}
