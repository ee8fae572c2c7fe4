/** The default codecs: readable text for keys, and the bytes of their fields for values. */
@NullMarked
package io.cacheguard.application.codec;

import org.jspecify.annotations.NullMarked;
