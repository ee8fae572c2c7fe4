/** The engine behind the port. Start at {@link io.cacheguard.application.CacheGuards}. */
@NullMarked
package io.cacheguard.application;

import org.jspecify.annotations.NullMarked;
