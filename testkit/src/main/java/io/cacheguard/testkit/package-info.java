/** Help for testing code that uses or extends CacheGuard. */
@NullMarked
package io.cacheguard.testkit;

import org.jspecify.annotations.NullMarked;
