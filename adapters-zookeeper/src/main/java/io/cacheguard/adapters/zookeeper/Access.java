package io.cacheguard.adapters.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.ZooDefs.Ids.CREATOR_ALL_ACL;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;

import java.util.List;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.jspecify.annotations.Nullable;

/** Who a session signs in as, and so who may touch the nodes that it creates. */
final class Access {
    static final Access OPEN = new Access(null);

    private final @Nullable String credentials;

    private Access(@Nullable String credentials) {
        this.credentials = credentials;
    }

    static Access digest(String username, String password) {
        // The server takes what comes before the first colon for the user.
        if (username.isBlank() || username.contains(":")) {
            throw new IllegalArgumentException("The ZooKeeper username must not be blank or contain a colon");
        }
        if (password.isEmpty()) {
            throw new IllegalArgumentException("The ZooKeeper password must not be empty");
        }
        return new Access(username.strip() + ':' + password);
    }

    void signIn(ZooKeeper handle) {
        if (credentials != null) {
            handle.addAuthInfo("digest", credentials.getBytes(UTF_8));
        }
    }

    /** The shared parent stays open, or the first application would shut all others out. */
    List<ACL> aclOf(String path) {
        return credentials == null || path.equals(LockPath.SHARED) ? OPEN_ACL_UNSAFE : CREATOR_ALL_ACL;
    }
}
