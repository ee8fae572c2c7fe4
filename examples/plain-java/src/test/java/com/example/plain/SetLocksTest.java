package com.example.plain;

import io.cacheguard.domain.lock.LockProvider;
import io.cacheguard.testkit.contract.LockProviderContract;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

// snippet: contract
final class SetLocksTest extends LockProviderContract {

    private final Map<String, Set<String>> backend = new HashMap<>();

    @Override
    protected LockProvider open(String namespace) {
        return new SetLocks(backend.computeIfAbsent(namespace, _ -> ConcurrentHashMap.newKeySet()));
    }

    @Override
    protected long footprint(String namespace) {
        return backend.get(namespace).size();
    }
}
// end snippet
