package io.cacheguard.springtests;

import static io.cacheguard.springtests.Expected.always;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.redisson.spring.starter.RedissonAutoConfigurationV4;

class RedissonTest extends RedisClientContract {

    RedissonTest() {
        super(Application.of().withAutoConfiguration(RedissonAutoConfigurationV4.class), "RedissonConnectionFactory");
    }

    @ParameterizedTest
    @EnumSource(names = {"FUTURE", "MONO"})
    void anAsynchronousMethodIsCached(MethodStyle style) {
        comparison.check(always("value", "value", 1), run -> readTwice(run, style));
    }
}
