/** The roster SPI: which nodes may keep local state, and the numbered announcements that keep that state current. */
@NullMarked
package io.cacheguard.domain.roster;

import org.jspecify.annotations.NullMarked;
