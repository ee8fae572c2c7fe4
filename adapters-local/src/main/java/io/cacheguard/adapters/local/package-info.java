/** Adapters for a single process, which need no server. */
@NullMarked
package io.cacheguard.adapters.local;

import org.jspecify.annotations.NullMarked;
