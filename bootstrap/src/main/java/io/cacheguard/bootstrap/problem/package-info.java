/** Turns every failure into an RFC 9457 problem. */
@NullMarked
package io.cacheguard.bootstrap.problem;

import org.jspecify.annotations.NullMarked;
