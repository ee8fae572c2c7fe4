package io.cacheguard.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheguard.benchmarks.CommandCounter.Count;
import io.cacheguard.benchmarks.contender.Contender;
import io.cacheguard.benchmarks.contender.Scene;
import io.cacheguard.benchmarks.contender.Shop;
import io.cacheguard.testkit.server.RedisServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

final class CommandCounterTest {

    @AutoClose
    private static final RedisServer REDIS = RedisServer.start();

    @Test
    void commandsInsideAScriptAreRunButNotSent() throws Exception {
        try (CommandCounter commands = new CommandCounter(REDIS.port())) {
            REDIS.command("GET", "a");
            REDIS.command("PING");
            REDIS.command("EVAL", "redis.call('GET', 'a') redis.call('GET', 'b')", "0");

            assertThat(commands.settled()).isEqualTo(new Count(2, 4, 0));
        }
    }

    @Test
    void anIdleNodesRenewalsAreChargedToNobody() throws Exception {
        try (Fleet fleet = new Fleet(Contender.CACHEGUARD_DEFAULT, 1, new Scene(REDIS.port(), id -> Shop.of(id, 200)));
                CommandCounter commands = new CommandCounter(REDIS.port())) {
            await().until(() -> fleet.node(0).holds(1L));
            awaitRenewals(commands);
            Count before = commands.settled();

            awaitRenewals(commands);

            assertThat(commands.settled())
                    .extracting(Count::sent, Count::run)
                    .containsExactly(before.sent(), before.run());
        }
    }

    private static void awaitRenewals(CommandCounter commands) throws Exception {
        long before = commands.settled().renewals();
        await().until(() -> commands.settled().renewals() >= before + 3);
    }
}
