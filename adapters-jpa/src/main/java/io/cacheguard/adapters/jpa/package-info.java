/** Loaders for JPA entities, on Hibernate. */
@NullMarked
package io.cacheguard.adapters.jpa;

import org.jspecify.annotations.NullMarked;
