/** CacheGuard and its peers, each set up as a careful user would, behind one interface. */
@NullMarked
package io.cacheguard.benchmarks.contender;

import org.jspecify.annotations.NullMarked;
