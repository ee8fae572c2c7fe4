package io.cacheguard.adapters.local;

import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.testkit.contract.RosterContract;
import java.util.HashMap;
import java.util.Map;

class LocalRosterTest extends RosterContract {

    private final Map<String, LocalStore> processes = new HashMap<>();

    @Override
    protected CacheStore open(String namespace) {
        return processes.computeIfAbsent(namespace, _ -> new LocalStore());
    }
}
