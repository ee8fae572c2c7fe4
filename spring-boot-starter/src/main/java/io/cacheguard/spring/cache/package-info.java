/** Puts the guard behind Spring's cache annotations and {@code CacheManager}, in place of Spring's Redis cache. */
@NullMarked
package io.cacheguard.spring.cache;

import org.jspecify.annotations.NullMarked;
