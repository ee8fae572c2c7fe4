/** The ZooKeeper lock, on ephemeral sequential nodes in a session that Curator keeps up. */
@NullMarked
package io.cacheguard.adapters.zookeeper;

import org.jspecify.annotations.NullMarked;
