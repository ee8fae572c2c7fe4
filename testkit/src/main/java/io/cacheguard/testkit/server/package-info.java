/** Throwaway servers on free loopback ports, and a proxy that breaks the link to them. */
@NullMarked
package io.cacheguard.testkit.server;

import org.jspecify.annotations.NullMarked;
