package io.cacheguard.domain.admin;

import io.cacheguard.domain.Settings;
import org.jspecify.annotations.Nullable;

/**
 * What an operator has set at run time in place of a cache's settings. Null leaves a setting as it was configured.
 *
 * @param audit the share of hits that are compared with the origin
 * @param bypass whether reads skip the cache; writes still invalidate
 * @param concurrentLoads how many loads each node may run at once, also for the caches that share this one's limit
 */
public record Switches(
        @Nullable Double audit,
        @Nullable Boolean bypass,
        @Nullable Integer concurrentLoads) {

    public static final Switches NONE = new Switches(null, null, null);

    public Switches {
        if (audit != null) {
            Settings.share("audit", audit);
        }
        if (concurrentLoads != null) {
            Settings.atLeast("concurrentLoads", concurrentLoads, 1);
        }
    }
}
