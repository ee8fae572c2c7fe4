/**
 * Guards Spring's Redis caches. Spring decides what is cached: its interceptor evaluates the annotations, and its {@code RedisCache}
 * makes the keys and the bytes. The guard decides when.
 *
 * <p>It has two places for that. {@code GuardingInterceptor} gives each {@code Call} its own {@code View} of each cache, and stands
 * between a miss and the method. {@code GuardedWriter} stands between a {@code RedisCache} and Redis.
 */
@NullMarked
package io.cacheguard.spring.cache;

import org.jspecify.annotations.NullMarked;
