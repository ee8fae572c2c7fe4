/** The REST API of shops, and the checks of what callers send to it. */
@NullMarked
package io.cacheguard.bootstrap.rest;

import org.jspecify.annotations.NullMarked;
