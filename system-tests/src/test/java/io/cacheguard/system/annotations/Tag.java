package io.cacheguard.system.annotations;

/** Its full name is as long as that of {@link io.cacheguard.system.UntrustedObject}. */
record Tag(String text) {}
