/** The transaction SPI, through which the guard learns that a caller's writes are not yet, or not at all, committed. */
@NullMarked
package io.cacheguard.domain.transaction;

import org.jspecify.annotations.NullMarked;
