/** The codec SPI: how keys become text and values become bytes. */
@NullMarked
package io.cacheguard.domain.codec;

import org.jspecify.annotations.NullMarked;
