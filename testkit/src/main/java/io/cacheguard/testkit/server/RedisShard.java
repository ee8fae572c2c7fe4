package io.cacheguard.testkit.server;

import java.util.List;

/** A master and its replica, which swap roles in a failover. */
public final class RedisShard {
    /** What decides which server is the master: the cluster, or the sentinels. */
    interface Supervisor {
        /** Asks for a planned failover. */
        void promote(RedisServer replica);

        boolean isMaster(RedisServer server);

        /** Turns a master that has been replaced into a replica, unless it finds that out by itself. */
        default void demoteOldMaster() {}

        /** Tells whether all agree on these roles, and would fail over if the master died. */
        boolean agreesOn(RedisServer master, RedisServer replica);
    }

    private final List<RedisServer> servers;
    private final Supervisor supervisor;

    RedisShard(RedisServer master, RedisServer replica, Supervisor supervisor) {
        this.servers = List.of(master, replica);
        this.supervisor = supervisor;
    }

    public List<RedisServer> servers() {
        return servers;
    }

    /** Waits until exactly one running server is a master, and returns it. */
    public RedisServer master() {
        return Waiting.until("one master", this::masters, masters -> masters.size() == 1)
                .get(0);
    }

    /** Returns the server that is not the {@link #master}, even if it is dead. */
    public RedisServer replica() {
        return otherThan(master());
    }

    /**
     * Lets the replica catch up, and then hear no more from its master until {@link #heal} or a failover. Sentinels do
     * not promote a replica that has lagged for more than 20 s.
     */
    public void lagReplica() {
        RedisServer master = master();
        RedisServer replica = otherThan(master);
        long written = offset(master);
        Waiting.until("the replica to catch up", () -> offset(replica) >= written);
        // A master without a password refuses a replica that offers one.
        replica.order("CONFIG", "SET", "masterauth", "lagging");
        replica.command("CLIENT", "KILL", "TYPE", "master");
    }

    /** Kills the master, and waits until the replica has been elected. The old master stays dead until {@link #heal}. */
    public void failOver() {
        master().kill();
        master();
    }

    /** Swaps the roles as an operator would, with both servers alive and the replica not lagging. */
    public void switchOver() {
        RedisServer replica = replica();
        supervisor.promote(replica);
        Waiting.until("the roles to swap", () -> supervisor.isMaster(replica));
        heal();
    }

    /** Revives both servers, ends any lag, and waits until the shard could fail over again. */
    public void heal() {
        for (RedisServer server : servers) {
            server.revive();
            server.order("CONFIG", "SET", "masterauth", "");
        }
        Waiting.until("the replica to follow its master", () -> {
            supervisor.demoteOldMaster();
            List<RedisServer> masters = masters();
            return masters.size() == 1
                    && otherThan(masters.get(0)).info("master_link_status").equals("up")
                    && supervisor.agreesOn(masters.get(0), otherThan(masters.get(0)));
        });
    }

    private List<RedisServer> masters() {
        return servers.stream()
                .filter(server -> server.isRunning() && server.info("role").equals("master"))
                .toList();
    }

    private RedisServer otherThan(RedisServer server) {
        return servers.get(1 - servers.indexOf(server));
    }

    private static long offset(RedisServer server) {
        return Long.parseLong(server.info("master_repl_offset"));
    }
}
