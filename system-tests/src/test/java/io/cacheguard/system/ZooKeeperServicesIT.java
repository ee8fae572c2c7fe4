package io.cacheguard.system;

final class ZooKeeperServicesIT extends TwoServicesContract {

    ZooKeeperServicesIT() {
        super(LockKind.ZOOKEEPER);
    }
}
