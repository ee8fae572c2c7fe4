package io.cacheguard.testkit;

import io.cacheguard.domain.outbox.Invalidation;
import io.cacheguard.domain.outbox.Outbox;
import io.cacheguard.domain.time.Ticker;
import io.cacheguard.testkit.contract.OutboxContract;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

final class FakeOutboxTest extends OutboxContract {

    private final Map<String, FakeOutbox> byNamespace = new HashMap<>();

    @Override
    protected Outbox open(String namespace) {
        return byNamespace.computeIfAbsent(namespace, fresh -> new FakeOutbox(Ticker.system()));
    }

    @Override
    protected List<String> appendInTransaction(
            Outbox outbox, Invalidation invalidation, Consumer<List<String>> meanwhile, boolean commit) {
        FakeOutbox fake = (FakeOutbox) outbox;
        List<String> ids = fake.append(invalidation);
        meanwhile.accept(ids);
        if (commit) {
            fake.commit(ids);
        } else {
            fake.rollback(ids);
        }
        return ids;
    }
}
