/** The threads and the transactions of callers that must not block. Its classes are public for the starter's own use only. */
@NullMarked
package io.cacheguard.spring.async;

import org.jspecify.annotations.NullMarked;
