package io.cacheguard.spring.operations;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.admin.CacheAdmin;
import io.cacheguard.domain.admin.NodeStatus;
import io.cacheguard.domain.event.CacheEvent.Backend;
import io.cacheguard.domain.roster.Member;
import io.cacheguard.spring.CacheVerdict;
import io.cacheguard.spring.operations.Statistics.NodeCount;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/**
 * This node and its caches, as the endpoint shows them. It is made from memory alone.
 *
 * @param uptimeMillis the time over which the counts have grown
 * @param springCaches whether each of Spring's caches is guarded
 */
record Overview(
        String node,
        long uptimeMillis,
        List<Peer> nodes,
        Adapter store,
        Adapter lock,
        @Nullable OutboxState outbox,
        long acknowledgementsMissed,
        List<CacheSummary> caches,
        List<CacheVerdict> springCaches)
        implements OperationResponseBody {

    record Peer(String node, long leaseMillis, boolean self) {}

    record Adapter(String name, boolean up) {}

    record OutboxState(boolean up, int backlog) {}

    static Overview of(CacheGuards guards, Statistics statistics, BackendNames names, List<CacheVerdict> springCaches) {
        NodeStatus status = guards.status();
        OptionalInt backlog = status.outboxBacklog();
        return new Overview(
                status.node(),
                statistics.uptime().toMillis(),
                status.members().stream()
                        .sorted(Comparator.comparing(Member::node))
                        .map(member -> new Peer(
                                member.node(),
                                member.lease().toMillis(),
                                member.node().equals(status.node())))
                        .toList(),
                new Adapter(names.store(), statistics.isUp(Backend.STORE)),
                new Adapter(names.lock(), statistics.isUp(Backend.LOCK)),
                backlog.isPresent() ? new OutboxState(statistics.isUp(Backend.OUTBOX), backlog.getAsInt()) : null,
                statistics.node.get(NodeCount.MISSED_ACKNOWLEDGEMENTS),
                guards.caches().stream()
                        .sorted(Comparator.comparing(CacheAdmin::name))
                        .map(cache -> CacheSummary.of(cache, statistics.of(cache.name())))
                        .toList(),
                springCaches);
    }
}
