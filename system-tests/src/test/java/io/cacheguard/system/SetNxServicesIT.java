package io.cacheguard.system;

final class SetNxServicesIT extends TwoServicesContract {

    SetNxServicesIT() {
        super(LockKind.SETNX);
    }
}
