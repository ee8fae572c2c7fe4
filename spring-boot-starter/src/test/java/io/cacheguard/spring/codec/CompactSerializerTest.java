package io.cacheguard.spring.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.data.redis.cache.RedisCacheConfiguration.defaultCacheConfig;
import static org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair.fromSerializer;

import io.cacheguard.testkit.server.RedisServer;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.NullSource;
import org.springframework.cache.Cache;
import org.springframework.data.domain.PageImpl;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.serializer.RedisSerializer;
import org.springframework.data.redis.serializer.SerializationException;

/** The serializer on its own, without the rest of the starter. */
final class CompactSerializerTest {
    record Person(String name, LocalDate born) {}

    private static final Person ANN = new Person("Ann", LocalDate.EPOCH);

    private final RedisSerializer<Object> writer = new CompactSerializer(Person.class.getPackageName());
    private final RedisSerializer<Object> reader = new CompactSerializer(Person.class.getPackageName());

    static Stream<Object> values() {
        return Stream.of(
                "", 1, 1L, ANN, List.of(ANN), Map.of(1L, ANN), new PageImpl<>(List.of(ANN), PageRequest.of(2, 1), 9));
    }

    @ParameterizedTest
    @MethodSource("values")
    @NullSource
    void anotherInstanceReadsWhatOneWrote(Object value) {
        assertThat(reader.deserialize(writer.serialize(value))).isEqualTo(value);
    }

    @Test
    void aMissingEntryIsNull() {
        assertThat(reader.deserialize(null)).isNull();
    }

    @Test
    void aClassOutsideItsPackagesIsNeitherWrittenNorRead() {
        RedisSerializer<Object> stranger = new CompactSerializer("com.example");
        byte[] bytes = writer.serialize(ANN);

        assertThatThrownBy(() -> stranger.serialize(ANN)).isInstanceOf(SerializationException.class);
        assertThatThrownBy(() -> stranger.deserialize(bytes)).isInstanceOf(SerializationException.class);
    }

    @Test
    void bytesThatAreAnothersOrCutShortAreRefused() {
        byte[] whole = writer.serialize(ANN);

        assertThat(List.of(
                        RedisSerializer.java().serialize("Java's serialization"),
                        Arrays.copyOf(whole, 3),
                        Arrays.copyOf(whole, whole.length - 1)))
                .allSatisfy(bytes ->
                        assertThatThrownBy(() -> reader.deserialize(bytes)).isInstanceOf(SerializationException.class));
    }

    @Test
    void aTemplateAndSpringsOwnCacheShareEntriesThroughIt() {
        try (RedisServer redis = RedisServer.start()) {
            LettuceConnectionFactory connections = new LettuceConnectionFactory("127.0.0.1", redis.port());
            connections.start();
            try {
                RedisTemplate<String, Object> template = new RedisTemplate<>();
                template.setConnectionFactory(connections);
                template.setKeySerializer(RedisSerializer.string());
                template.setValueSerializer(writer);
                template.afterPropertiesSet();
                Cache people = RedisCacheManager.builder(connections)
                        .cacheDefaults(defaultCacheConfig().serializeValuesWith(fromSerializer(reader)))
                        .build()
                        .getCache("people");

                template.opsForValue().set("people::1", ANN);
                people.putIfAbsent(2, ANN);
                people.putIfAbsent(3, null);

                assertThat(people.get(1, Person.class)).isEqualTo(ANN);
                assertThat(template.opsForValue().get("people::2")).isEqualTo(ANN);
                assertThat(people.get(3).get()).isNull();
            } finally {
                connections.destroy();
            }
        }
    }
}
