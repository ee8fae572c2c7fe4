/** The SPI through which the library reads the time and acts later, so that tests can move both by hand. */
@NullMarked
package io.cacheguard.domain.time;

import org.jspecify.annotations.NullMarked;
