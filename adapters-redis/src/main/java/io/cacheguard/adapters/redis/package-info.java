/** The Redis store and the SET NX lock. Start at {@link io.cacheguard.adapters.redis.RedisStore}. */
@NullMarked
package io.cacheguard.adapters.redis;

import org.jspecify.annotations.NullMarked;
