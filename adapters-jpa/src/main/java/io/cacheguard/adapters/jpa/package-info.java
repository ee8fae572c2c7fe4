/** Loaders and invalidation on commit for JPA entities, on Hibernate; and the outbox, which needs only JDBC. */
@NullMarked
package io.cacheguard.adapters.jpa;

import org.jspecify.annotations.NullMarked;
