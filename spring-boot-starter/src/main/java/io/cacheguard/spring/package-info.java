/** Auto-configuration: a {@link io.cacheguard.application.CacheGuards} bean from {@code cacheguard.*} properties. */
@NullMarked
package io.cacheguard.spring;

import org.jspecify.annotations.NullMarked;
