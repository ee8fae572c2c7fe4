/** The Redisson lock: an {@code RLock} that its watchdog renews. It needs the optional Redisson dependency. */
@NullMarked
package io.cacheguard.adapters.redisson;

import org.jspecify.annotations.NullMarked;
