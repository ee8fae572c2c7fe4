package io.cacheguard.spring.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cacheguard.domain.codec.ValueCodec;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.DigestUtils;

/**
 * The ways in which one cache's values are written: one for each type that its methods declare. A payload begins with the
 * fingerprint of its format, so one that only another deployment has is never decoded here.
 */
final class Formats implements ValueCodec<Cached> {
    /** The type of a value that no method has declared. */
    static final ResolvableType ANY = ResolvableType.forClass(Object.class);

    record Format(long id, ResolvableType declared, ValueCodec<Object> codec) {

        /** Tells whether a method with this format may return what was written in the other. */
        boolean takes(Format other, Object value) {
            return ClassUtils.isAssignableValue(declared.toClass(), value)
                    && (!declared.hasGenerics()
                            || !other.declared.hasGenerics()
                            || declared.isAssignableFrom(other.declared));
        }
    }

    private final Map<Long, Format> known = new ConcurrentHashMap<>();

    Format add(ResolvableType declared, ValueCodec<Object> codec) {
        long id = ByteBuffer.wrap(DigestUtils.md5Digest(codec.schema().getBytes(UTF_8)))
                .getLong();
        return known.computeIfAbsent(id, _ -> new Format(id, declared, codec));
    }

    boolean mayReturn(Format method, Cached cached) {
        return method.id() == cached.format() || method.takes(of(cached), cached.value());
    }

    Format of(Cached cached) {
        return requireNonNull(known.get(cached.format()));
    }

    @Override
    public String schema() {
        return "by declared type";
    }

    @Override
    public byte[] encode(Cached cached) {
        byte[] body = of(cached).codec().encode(cached.value());
        return ByteBuffer.allocate(Long.BYTES + body.length)
                .putLong(cached.format())
                .put(body)
                .array();
    }

    @Override
    public Cached decode(byte[] bytes, int offset, int length) {
        Format format = requireNonNull(named(bytes, offset, length));
        return new Cached(format.id(), format.codec().decode(bytes, offset + Long.BYTES, length - Long.BYTES), null);
    }

    @Override
    public boolean recognizes(byte[] bytes, int offset, int length) {
        Format format = named(bytes, offset, length);
        return format != null && format.codec().recognizes(bytes, offset + Long.BYTES, length - Long.BYTES);
    }

    private @Nullable Format named(byte[] bytes, int offset, int length) {
        return length < Long.BYTES ? null : known.get(ByteBuffer.wrap(bytes).getLong(offset));
    }
}
