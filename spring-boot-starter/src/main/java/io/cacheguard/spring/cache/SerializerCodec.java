package io.cacheguard.spring.cache;

import static java.util.Objects.requireNonNull;

import io.cacheguard.application.codec.RoundTrip;
import io.cacheguard.domain.codec.ValueCodec;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;
import org.springframework.data.redis.util.ByteUtils;

/** Writes values with the application's own serializer, which may compress or encrypt them. */
record SerializerCodec(SerializationPair<Object> serializer, String schema) implements ValueCodec<Object> {

    @Override
    public byte[] encode(Object value) {
        byte[] bytes = ByteUtils.getBytes(serializer.write(value));
        RoundTrip.check(value, decode(bytes, 0, bytes.length));
        return bytes;
    }

    @Override
    public Object decode(byte[] bytes, int offset, int length) {
        return requireNonNull(serializer.read(ByteBuffer.wrap(Arrays.copyOfRange(bytes, offset, offset + length))));
    }
}
