package io.cacheguard.springtests;

class LettuceTest extends RedisClientContract {

    LettuceTest() {
        super(Application.of(), "LettuceConnectionFactory");
    }
}
