/** The rows of the benchmark: what each measures, and how it is reported. */
@NullMarked
package io.cacheguard.benchmarks;

import org.jspecify.annotations.NullMarked;
