/** Drills: the same traffic on a simulated origin, once with plain cache-aside and once guarded. */
@NullMarked
package io.cacheguard.bootstrap.drill;

import org.jspecify.annotations.NullMarked;
