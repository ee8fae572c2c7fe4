package io.cacheguard.springtests;

import static io.cacheguard.springtests.Expected.onSpring;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class JedisTest extends RedisClientContract {

    JedisTest() {
        super(Application.of().with("spring.data.redis.client-type", "jedis"), "JedisConnectionFactory");
    }

    @ParameterizedTest
    @EnumSource(names = {"FUTURE", "FUTURE_SYNC", "MONO", "FLUX"})
    void anAsynchronousMethodIsCached(MethodStyle style) {
        String refused = "UnsupportedOperationException";
        comparison.check(
                onSpring(refused, refused, 0).but(Difference.ASYNC_ON_JEDIS, "value", "value", 1),
                run -> readTwice(run, style));
    }
}
