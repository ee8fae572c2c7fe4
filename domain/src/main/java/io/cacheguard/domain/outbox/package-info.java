/** The outbox SPI: invalidations kept at the origin, so that they outlive a writer that crashes or is cut off. */
@NullMarked
package io.cacheguard.domain.outbox;

import org.jspecify.annotations.NullMarked;
