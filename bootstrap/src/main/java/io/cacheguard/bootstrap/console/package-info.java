/** The console's page. Its scripts are in {@code static/console}, and talk to the actuator endpoint and the drills. */
@NullMarked
package io.cacheguard.bootstrap.console;

import org.jspecify.annotations.NullMarked;
