/** The shop service, which uses the library as any application would. */
@NullMarked
package io.cacheguard.bootstrap;

import org.jspecify.annotations.NullMarked;
