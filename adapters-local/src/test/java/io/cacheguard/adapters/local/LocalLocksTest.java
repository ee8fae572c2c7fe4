package io.cacheguard.adapters.local;

import io.cacheguard.testkit.contract.LockProviderContract;
import java.util.HashMap;
import java.util.Map;

class LocalLocksTest extends LockProviderContract {

    private final Map<String, LocalLocks> processes = new HashMap<>();

    @Override
    protected LocalLocks open(String namespace) {
        return processes.computeIfAbsent(namespace, _ -> new LocalLocks());
    }

    @Override
    protected long footprint(String namespace) {
        return open(namespace).heldCount();
    }
}
