package io.cacheguard.springtests

import java.io.Serializable

/** A value with a property that is computed on first use. */
class LazyLabel(val name: String) : Serializable {
    val label: String by lazy { "label of $name" }
}
