package io.cacheguard.system;

final class RedissonServicesIT extends TwoServicesContract {

    RedissonServicesIT() {
        super(LockKind.REDISSON);
    }
}
