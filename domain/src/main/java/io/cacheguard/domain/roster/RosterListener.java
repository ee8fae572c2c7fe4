package io.cacheguard.domain.roster;

import java.util.List;

/** Hears a node's messages, which may be lost, repeated or out of order. It must not block. */
public interface RosterListener {

    void announced(List<Announcement> announcements);

    void acknowledged(String node, Position applied);

    /** The connection is gone, and the next may lead to another server. No reply on the next comes before this call. */
    void disconnected();
}
