/** The port for entries that other programs read and write too, such as those of Spring's Redis cache. */
@NullMarked
package io.cacheguard.domain.shared;

import org.jspecify.annotations.NullMarked;
