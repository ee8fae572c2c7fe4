package io.cacheguard.spring.cache;

import static java.util.Objects.requireNonNull;

import io.cacheguard.application.SharedHit;
import io.cacheguard.spring.codec.CompactSerializer;
import io.cacheguard.spring.codec.SpringKeys;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.cache.support.NullValue;
import org.springframework.core.convert.ConversionFailedException;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.core.convert.converter.ConverterRegistry;
import org.springframework.core.convert.support.ConfigurableConversionService;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;
import org.springframework.data.redis.serializer.SerializationException;
import org.springframework.data.redis.util.ByteUtils;

/**
 * A cache's own settings, with two additions. Keys and values that Spring could not write get a form of the guard's. And a call
 * keeps the key that its caller's thread made, whichever thread ends it.
 */
final class GuardedSettings {

    /** A key has no text, neither Spring's nor the guard's. The message is Spring's. */
    static final class UnusableKeyException extends IllegalStateException {
        private static final long serialVersionUID = 1;

        UnusableKeyException(RuntimeException springs) {
            super(springs.getMessage(), springs);
        }
    }

    private static final SerializationPair<Object> JAVA =
            RedisCacheConfiguration.defaultCacheConfig().getValueSerializationPair();

    /** What Spring stores for null, whatever the serializer. */
    static final byte[] NULL_BYTES = ByteUtils.getBytes(JAVA.write(NullValue.INSTANCE));

    /** Shows how Spring prints a key under the application's own settings. */
    private static final class Printer extends RedisCache {
        Printer(RedisCache cache) {
            super(cache.getName(), cache.getNativeCache(), cache.getCacheConfiguration());
        }

        String print(Object key) {
            try {
                return SpringKeys.withoutIdentityHashes(key, convertKey(key));
            } catch (IllegalStateException | ConversionFailedException unprintable) {
                return SpringKeys.structure(key).orElseThrow(() -> new UnusableKeyException(unprintable));
            }
        }
    }

    private GuardedSettings() {}

    static RedisCacheConfiguration around(RedisCache cache, GuardedWriter writer) {
        RedisCacheConfiguration own = cache.getCacheConfiguration();
        SerializationPair<String> keys = own.getKeySerializationPair();
        SerializationPair<Object> values = own.getValueSerializationPair();
        Function<byte[], @Nullable Object> decoder = bytes -> read(values, ByteBuffer.wrap(bytes), writer);
        RedisCacheConfiguration guarded = own.withConversionService(
                        printing(own.getConversionService(), new Printer(cache)))
                .serializeKeysWith(SerializationPair.just(keys.getReader(), text -> {
                    View view = View.using(writer);
                    return view == null
                            ? keys.write(requireNonNull(text))
                            : ByteBuffer.wrap(view.keyBytes(requireNonNull(text), keys));
                }))
                .serializeValuesWith(SerializationPair.<Object>just(
                        bytes -> {
                            View view = View.using(writer);
                            SharedHit hit = view == null ? null : view.hitIn(bytes);
                            return hit != null ? hit.decode(decoder) : read(values, bytes, writer);
                        },
                        value -> write(values, requireNonNull(value), writer)));
        return !own.usePrefix()
                ? guarded
                : guarded.computePrefixWith(name -> {
                    View view = View.using(writer);
                    return view == null ? own.getKeyPrefixFor(name) : view.prefix(name, own.getKeyPrefix());
                });
    }

    /** Returns a service that converts every key to a string, and is otherwise the application's. */
    private static ConversionService printing(ConversionService own, Printer printer) {
        Class<?> type =
                own instanceof ConverterRegistry ? ConfigurableConversionService.class : ConversionService.class;
        return (ConversionService) Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (_, method, arguments) -> {
                    if (method.getName().equals("canConvert")
                            && arguments[1] instanceof TypeDescriptor to
                            && to.getType() == String.class) {
                        return true;
                    } else if (method.getName().equals("convert")
                            && arguments[0] != null
                            && arguments[1] == String.class) {
                        return printer.print(arguments[0]);
                    }
                    return AopUtils.invokeJoinpointUsingReflection(
                            own, method, arguments == null ? new Object[0] : arguments);
                });
    }

    private static @Nullable Object read(SerializationPair<Object> values, ByteBuffer bytes, GuardedWriter writer) {
        return CompactSerializer.wrote(bytes) && isJava(values)
                ? writer.caches.compact().deserialize(ByteUtils.getBytes(bytes))
                : values.read(bytes);
    }

    private static ByteBuffer write(SerializationPair<Object> values, Object value, GuardedWriter writer) {
        View view = View.using(writer);
        try {
            try {
                return values.write(value);
            } catch (SerializationException failure) {
                if (!isJava(values)) {
                    throw failure;
                }
                return ByteBuffer.wrap(
                        writer.caches.compact().serialize(value, view == null ? null : view.valueType()));
            }
        } catch (RuntimeException failure) {
            if (view != null) {
                view.unwritable();
            }
            throw failure;
        }
    }

    /** Any other serializer may hide or encrypt, and so is never worked around. */
    private static boolean isJava(SerializationPair<Object> values) {
        try {
            return values.write("").equals(JAVA.write(""));
        } catch (RuntimeException _) {
            return false;
        }
    }
}
