package io.cacheguard.adapters.redis;

import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** The application's connection factory, as far as the store needs it. Only the library in use is ever loaded. */
interface Driver {

    String FIXED_REPLICAS =
            "The Redis store needs a standalone Redis, Sentinel or a Cluster, not a fixed list of master and replicas";

    /** A database of a standalone Redis. */
    record Address(String host, int port, int database) {}

    /** Says why the store cannot use a connection factory. */
    final class UnusableFactoryException extends IllegalArgumentException {

        private static final long serialVersionUID = 1L;

        UnusableFactoryException(String reason) {
            super(reason);
        }
    }

    /**
     * Reads the factory's settings, without connecting.
     *
     * @throws UnusableFactoryException if they do not tell for certain where the factory's connections lead
     */
    static Driver of(RedisConnectionFactory factory) {
        for (Class<?> type = factory.getClass(); type != null; type = type.getSuperclass()) {
            switch (type.getName()) {
                case "org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory" -> {
                    return new LettuceDriver(unchanged(factory, type));
                }
                case "org.springframework.data.redis.connection.jedis.JedisConnectionFactory" -> {
                    return new JedisDriver(unchanged(factory, type));
                }
                case "org.redisson.spring.data.connection.RedissonConnectionFactory" -> {
                    return new RedissonDriver(unchanged(factory, type));
                }
                default -> {}
            }
        }
        throw new UnusableFactoryException("The Redis store needs the connection factory of Lettuce, Jedis or Redisson,"
                + " and cannot tell where the connections of "
                + factory.getClass().getName() + " lead");
    }

    private static RedisConnectionFactory unchanged(RedisConnectionFactory factory, Class<?> known) {
        for (Class<?> type = factory.getClass(); type != known; type = type.getSuperclass()) {
            if (Stream.of(type.getDeclaredMethods())
                    .anyMatch(method -> method.getName().equals("getConnection") && method.getParameterCount() == 0)) {
                throw new UnusableFactoryException("The Redis store cannot tell where the connections of "
                        + type.getName() + " lead, since it overrides getConnection");
            }
        }
        return factory;
    }

    /** Returns nothing for Sentinel, a Cluster or a Unix socket. */
    Optional<Address> standalone();

    int database();

    boolean cluster();

    /**
     * Returns once the first attempt to connect has ended, either way.
     *
     * @param channels what to do with the messages of each channel
     * @param disconnected see {@link Link#reportsDisconnects}
     */
    Link connect(KeyLayout layout, Map<String, Consumer<byte[]>> channels, Runnable disconnected);
}
