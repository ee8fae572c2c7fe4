/** Shops: their table, and the guard in front of it. */
@NullMarked
package io.cacheguard.bootstrap.shop;

import org.jspecify.annotations.NullMarked;
