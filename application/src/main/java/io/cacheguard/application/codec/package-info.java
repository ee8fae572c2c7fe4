/** The default codecs: readable text for keys, and JSON for values. */
@NullMarked
package io.cacheguard.application.codec;

import org.jspecify.annotations.NullMarked;
