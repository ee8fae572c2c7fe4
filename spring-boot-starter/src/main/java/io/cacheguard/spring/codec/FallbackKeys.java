package io.cacheguard.spring.codec;

import java.lang.reflect.Proxy;
import java.util.function.BooleanSupplier;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.convert.ConversionFailedException;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.core.convert.converter.ConverterRegistry;
import org.springframework.core.convert.support.ConfigurableConversionService;
import org.springframework.data.redis.cache.RedisCache;

/** Prints a key as one of Spring's Redis caches does, and by its structure where that gives no usable text. */
public final class FallbackKeys extends RedisCache {

    /** A key has no text, neither Spring's nor the guard's. The message is Spring's. */
    public static final class UnusableKeyException extends IllegalStateException {
        private static final long serialVersionUID = 1;

        UnusableKeyException(RuntimeException springs) {
            super(springs.getMessage(), springs);
        }
    }

    /** Only a subclass may ask how Spring prints a key. */
    private FallbackKeys(RedisCache cache) {
        super(cache.getName(), cache.getNativeCache(), cache.getCacheConfiguration());
    }

    /** Returns a service that converts every key to a string while it is wanted, and is otherwise the cache's present one. */
    public static ConversionService of(RedisCache cache, BooleanSupplier wanted) {
        FallbackKeys keys = new FallbackKeys(cache);
        ConversionService own = keys.getConversionService();
        Class<?> type =
                own instanceof ConverterRegistry ? ConfigurableConversionService.class : ConversionService.class;
        return (ConversionService) Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (_, method, arguments) -> {
                    if (method.getName().equals("canConvert")
                            && arguments[1] instanceof TypeDescriptor to
                            && to.getType() == String.class
                            && wanted.getAsBoolean()) {
                        return true;
                    } else if (method.getName().equals("convert")
                            && arguments[0] != null
                            && arguments[1] == String.class
                            && wanted.getAsBoolean()) {
                        return keys.print(arguments[0]);
                    }
                    return AopUtils.invokeJoinpointUsingReflection(
                            own, method, arguments == null ? new Object[0] : arguments);
                });
    }

    private String print(Object key) {
        try {
            return SpringKeys.withoutIdentityHashes(key, convertKey(key));
        } catch (IllegalStateException | ConversionFailedException unprintable) {
            return SpringKeys.structure(key).orElseThrow(() -> new UnusableKeyException(unprintable));
        }
    }
}
