package io.cacheguard.application;

import static java.util.Objects.requireNonNullElse;

import io.cacheguard.domain.admin.Switches;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One cache's run-time switches on this node: those that an operator has set, over those that were configured. */
final class CacheSwitches {
    private final Node node;
    private final String cache;
    private final CacheSpec.Modes configured;
    private final OriginLimit limit;
    private final BiConsumer<Double, Boolean> auditAndBypass;
    private @Nullable Integer concurrentLoads;

    /** @param auditAndBypass is told those two now, and whenever they may have changed */
    CacheSwitches(
            Node node,
            String cache,
            CacheSpec.Modes configured,
            OriginLimit limit,
            BiConsumer<Double, Boolean> auditAndBypass) {
        this.node = node;
        this.cache = cache;
        this.configured = configured;
        this.limit = limit;
        this.auditAndBypass = auditAndBypass;
        apply(Switches.NONE);
        node.switchboard.connect(cache, this::apply);
    }

    Switches set() {
        return node.switchboard.of(cache);
    }

    Switches inForce() {
        Switches set = set();
        return new Switches(audit(set), bypass(set), limit.places.count());
    }

    Switches change(UnaryOperator<Switches> change) {
        return node.await(node.switchboard.change(
                cache, change, node.awaitTrust(cache).clock().microsAt(node.time.now())));
    }

    private void apply(Switches set) {
        auditAndBypass.accept(audit(set), bypass(set));
        // Only on a change, since another cache may have set the limit that this one shares.
        if (!Objects.equals(set.concurrentLoads(), concurrentLoads)) {
            concurrentLoads = set.concurrentLoads();
            limit.places.resize(requireNonNullElse(concurrentLoads, limit.concurrentLoads));
        }
    }

    private double audit(Switches set) {
        return requireNonNullElse(set.audit(), configured.audit());
    }

    private boolean bypass(Switches set) {
        return requireNonNullElse(set.bypass(), configured.bypass());
    }
}
