package io.cacheguard.system.values;

import io.cacheguard.adapters.local.LocalLocks;
import io.cacheguard.adapters.local.LocalStore;
import java.util.HashMap;
import java.util.Map;

final class ValuesAndKeysInProcessTest extends ValuesAndKeysContract {

    private final Map<String, LocalStore> stores = new HashMap<>();
    private final Map<String, LocalLocks> locks = new HashMap<>();

    @Override
    Node join(String namespace) {
        return node(
                stores.computeIfAbsent(namespace, _ -> new LocalStore()),
                locks.computeIfAbsent(namespace, _ -> new LocalLocks()));
    }
}
