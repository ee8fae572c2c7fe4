/** The tests that every adapter must pass. Extend the one for your SPI. */
@NullMarked
package io.cacheguard.testkit.contract;

import org.jspecify.annotations.NullMarked;
