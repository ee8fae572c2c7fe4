/** The {@link io.cacheguard.domain.CacheGuard} port: what an application calls, gets back and may catch. */
@NullMarked
package io.cacheguard.domain;

import org.jspecify.annotations.NullMarked;
