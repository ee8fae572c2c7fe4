/** The lock SPI, which lets one node load a key while the others wait. */
@NullMarked
package io.cacheguard.domain.lock;

import org.jspecify.annotations.NullMarked;
