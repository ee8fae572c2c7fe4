/** What an operator can see and do. */
@NullMarked
package io.cacheguard.domain.admin;

import org.jspecify.annotations.NullMarked;
