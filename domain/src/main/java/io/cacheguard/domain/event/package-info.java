/** What the guard reports about its work, for metrics and logs. */
@NullMarked
package io.cacheguard.domain.event;

import org.jspecify.annotations.NullMarked;
