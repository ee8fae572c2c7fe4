/** The lock SPI, which lets one node load a key while the others wait, unless a ticket's head start already does. */
@NullMarked
package io.cacheguard.domain.lock;

import org.jspecify.annotations.NullMarked;
