/** Settings that are derived or refused before anything starts. */
@NullMarked
package io.cacheguard.bootstrap.startup;

import org.jspecify.annotations.NullMarked;
