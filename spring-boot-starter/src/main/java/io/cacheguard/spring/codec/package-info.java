/** Keys and values as the methods of a Spring application have them. */
@NullMarked
package io.cacheguard.spring.codec;

import org.jspecify.annotations.NullMarked;
