package io.cacheguard.springtests;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Gives a node's cache managers their writer. Each node has one of these as a bean. */
enum Writers {

    /** What an application gets unless it asks for another. On Lettuce, Spring's writes return before Redis has them. */
    DEFAULT,

    IMMEDIATE,

    /**
     * Makes a node without the starter deterministic. Its writes wait for Redis, and since that must not happen on Lettuce's
     * thread, its asynchronous reads complete on another.
     */
    PLAIN_SPRING;

    RedisCacheWriter on(RedisConnectionFactory connections) {
        return switch (this) {
            case DEFAULT -> RedisCacheWriter.nonLockingRedisCacheWriter(connections);
            case IMMEDIATE -> RedisCacheWriter.create(connections, writer -> writer.immediateWrites());
            case PLAIN_SPRING -> completingElsewhere(IMMEDIATE.on(connections));
        };
    }

    private static RedisCacheWriter completingElsewhere(RedisCacheWriter writer) {
        return (RedisCacheWriter) Proxy.newProxyInstance(
                Writers.class.getClassLoader(), new Class<?>[] {RedisCacheWriter.class}, (_, method, arguments) -> {
                    try {
                        return switch (method.invoke(writer, arguments)) {
                            case CompletableFuture<?> reply -> reply.whenCompleteAsync((_, _) -> {}, Threads.POOL);
                            case RedisCacheWriter changed -> completingElsewhere(changed);
                            case Object result -> result;
                            case null -> null;
                        };
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
