package io.cacheguard.spring.operations;

import io.cacheguard.domain.admin.CacheStatus;
import io.cacheguard.domain.admin.Switches;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/**
 * The switches in force.
 *
 * @param overridden those that an operator has set, where the others are as configured
 */
record SwitchesView(
        @Nullable Double audit,
        @Nullable Boolean bypass,
        @Nullable Integer concurrentLoads,
        List<String> overridden) implements OperationResponseBody {

    static SwitchesView of(CacheStatus status) {
        Switches set = status.switches();
        List<String> overridden = new ArrayList<>();
        if (set.audit() != null) {
            overridden.add("audit");
        }
        if (set.bypass() != null) {
            overridden.add("bypass");
        }
        if (set.concurrentLoads() != null) {
            overridden.add("concurrentLoads");
        }
        Switches inForce = status.inForce();
        return new SwitchesView(inForce.audit(), inForce.bypass(), inForce.concurrentLoads(), overridden);
    }
}
