/** What an operator sees and does: meters, observations, health and the actuator endpoint. */
@NullMarked
package io.cacheguard.spring.operations;

import org.jspecify.annotations.NullMarked;
