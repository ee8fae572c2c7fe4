package io.cacheguard.spring.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cacheguard.domain.codec.ValueCodec;
import io.cacheguard.domain.codec.ValueCodecs;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.serializer.RedisSerializer;
import org.springframework.data.redis.serializer.SerializationException;
import org.springframework.util.ClassUtils;
import org.springframework.util.DigestUtils;

/**
 * Writes values as the bytes of their fields, as caches defined in code do. Classes need not be {@code Serializable}, and reading is
 * much quicker than with Java serialization or JSON. Every service that reads such a cache needs this serializer.
 *
 * <p>The bytes are a marker, a fingerprint of the type that the value was written as, and the value.
 */
public final class CompactSerializer implements RedisSerializer<Object> {
    private static final int MARKER = 0xCA_C4_E6_01;
    private static final int HEADER_BYTES = Integer.BYTES + Long.BYTES;

    private record Format(long id, ValueCodec<Object> codec) {}

    private final ValueCodecs codecs;
    private final Collection<Type> declared;
    private final Map<Type, Format> byType = new ConcurrentHashMap<>();
    private final Map<Long, Format> byId = new ConcurrentHashMap<>();

    /** Takes the JDK's values, Spring Data's pages, and the classes of these packages and their subpackages. */
    public CompactSerializer(String... packages) {
        this(SpringCodecs.values(List.of(packages), requireNonNull(ClassUtils.getDefaultClassLoader())), List.of());
    }

    /**
     * Takes what the codecs take as an {@code Object}, and values of further types.
     *
     * @param declared those types; the collection may grow
     */
    public CompactSerializer(ValueCodecs codecs, Collection<Type> declared) {
        this.codecs = codecs;
        this.declared = declared;
        format(Object.class);
    }

    /** Tells whether the bytes begin with this serializer's marker. */
    public static boolean wrote(ByteBuffer bytes) {
        return bytes.remaining() >= HEADER_BYTES && bytes.getInt(bytes.position()) == MARKER;
    }

    @Override
    public byte[] serialize(@Nullable Object value) {
        return value == null ? new byte[0] : serialize(value, null);
    }

    /** Writes a value as the type that a method declares, or without one as its class if that is declared. */
    public byte[] serialize(Object value, @Nullable Type type) {
        try {
            Format format =
                    format(type != null ? type : declared.contains(value.getClass()) ? value.getClass() : Object.class);
            byte[] body = format.codec().encode(value);
            return ByteBuffer.allocate(HEADER_BYTES + body.length)
                    .putInt(MARKER)
                    .putLong(format.id())
                    .put(body)
                    .array();
        } catch (RuntimeException refused) {
            throw new SerializationException(String.valueOf(refused.getMessage()), refused);
        }
    }

    @Override
    public @Nullable Object deserialize(byte @Nullable [] bytes) {
        if (bytes == null || bytes.length == 0) {
            return null;
        }
        ByteBuffer header = ByteBuffer.wrap(bytes);
        Format format = wrote(header) ? named(header.getLong(Integer.BYTES)) : null;
        if (format == null) {
            throw new SerializationException(
                    "The bytes are of another serializer, or of a type that is unknown or different here");
        }
        try {
            return format.codec().decode(bytes, HEADER_BYTES, bytes.length - HEADER_BYTES);
        } catch (RuntimeException refused) {
            throw new SerializationException(String.valueOf(refused.getMessage()), refused);
        }
    }

    /** A codec costs time to make, so those of the declared types are made only when bytes may need one. */
    private @Nullable Format named(long id) {
        if (!byId.containsKey(id)) {
            declared.forEach(this::format);
        }
        return byId.get(id);
    }

    private Format format(Type type) {
        return byType.computeIfAbsent(type, _ -> {
            ValueCodec<Object> codec = codecs.forType(type);
            long id = ByteBuffer.wrap(DigestUtils.md5Digest(codec.schema().getBytes(UTF_8)))
                    .getLong();
            return byId.computeIfAbsent(id, _ -> new Format(id, codec));
        });
    }
}
