/** Who may write and make admin calls, and where the service may listen. */
@NullMarked
package io.cacheguard.bootstrap.access;

import org.jspecify.annotations.NullMarked;
