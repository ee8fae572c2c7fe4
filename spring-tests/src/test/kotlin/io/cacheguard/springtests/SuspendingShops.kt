package io.cacheguard.springtests

import java.util.function.Supplier
import kotlinx.coroutines.reactor.awaitSingleOrNull
import kotlinx.coroutines.runBlocking
import org.springframework.cache.annotation.CacheConfig
import org.springframework.cache.annotation.CacheEvict
import org.springframework.cache.annotation.CachePut
import org.springframework.cache.annotation.Cacheable
import reactor.core.publisher.Mono

/** Cached `suspend` functions whose bodies the caller supplies. */
@CacheConfig(cacheNames = ["shops"])
open class SuspendingShops {
    @Cacheable(key = "#p0")
    open suspend fun find(key: Any, body: Mono<Any>): Any? = body.awaitSingleOrNull()

    @Cacheable(key = "#p0", sync = true)
    open suspend fun findSync(key: Any, body: Mono<Any>): Any? = body.awaitSingleOrNull()

    @CachePut(key = "#p0")
    open suspend fun save(key: Any, body: Supplier<*>): Any? = body.get()

    @CacheEvict(key = "#p0")
    open suspend fun update(key: Any, body: Runnable) = body.run()
}

/** Lets Java code call [SuspendingShops]. */
class BlockingShops(private val shops: SuspendingShops) {
    fun find(key: Any, body: Mono<Any>): Any? = runBlocking { shops.find(key, body) }

    fun findSync(key: Any, body: Mono<Any>): Any? = runBlocking { shops.findSync(key, body) }

    fun save(key: Any, body: Supplier<*>): Any? = runBlocking { shops.save(key, body) }

    fun update(key: Any, body: Runnable) = runBlocking { shops.update(key, body) }
}
