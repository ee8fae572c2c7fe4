/** The store SPI: entries that all nodes share, and the tickets that keep a slow load from overwriting a newer write. */
@NullMarked
package io.cacheguard.domain.store;

import org.jspecify.annotations.NullMarked;
