package io.cacheguard.bootstrap;

import static io.cacheguard.bootstrap.Caller.shop;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheguard.testkit.server.FaultProxy;
import io.cacheguard.testkit.server.PostgresServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

final class ShopApiOnPostgresTest extends ShopApiContract {

    private static final PostgresServer POSTGRES = PostgresServer.start();
    private static final FaultProxy LINK = FaultProxy.to(POSTGRES.port());
    private static final Node NODE = Node.on(POSTGRES, LINK.port()).withFilterBuilt();

    @AfterAll
    static void stop() {
        NODE.close();
        LINK.close();
        POSTGRES.close();
    }

    @Override
    Caller api() {
        return NODE.caller();
    }

    @Test
    void aShopAnAbsenceAndAListEachTakeOneQueryHoweverOftenTheyAreRead() {
        long id = api().post("/shops", shop("Counted")).id();
        // The key filter still knows the ids of deleted shops, so their absence has to be loaded.
        long gone = deletedShop();
        String list = "/shops?ids=%d,%d,%d".formatted(deletedShop(), deletedShop(), id);
        long before = POSTGRES.statements("from shop");

        for (int i = 0; i < 5; i++) {
            api().get("/shops/" + id).expect(200);
            api().get("/shops/" + gone).expect(404);
            api().get(list).expect(200);
        }

        assertThat(POSTGRES.statements("from shop") - before).isEqualTo(3);
    }

    @Test
    void withoutTheDatabaseCachedShopsAreServedAndTheRestIsUnavailableUntilItReturns() {
        String cached = api().create("Cached");
        String cold = api().create("Cold");
        String coldList = "/shops?ids=%d,%d".formatted(deletedShop(), deletedShop());
        api().get(cached).expect(200);

        LINK.refuse();
        try {
            assertThat(api().nameAt(cached)).isEqualTo("Cached");
            List<CompletableFuture<Reply>> replies = List.of(
                    supplyAsync(() -> api().get(cold)),
                    supplyAsync(() -> api().get(coldList)),
                    supplyAsync(() -> api().post("/shops", shop("Lost"))),
                    supplyAsync(() -> api().put(cold, shop("Lost"))),
                    supplyAsync(() -> api().delete(cold)));
            for (CompletableFuture<Reply> reply : replies) {
                Reply problem = reply.join().expectProblem(503, "database");
                assertThat(problem.body()).doesNotContainIgnoringCase("select", "jdbc", "avg_price", "Hikari");
                assertThat(problem.header("Retry-After")).isEqualTo("1");
            }
            assertThat(api().get("/actuator/health").expect(503).body()).contains("DOWN");
        } finally {
            LINK.resume();
        }

        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(api().nameAt(cold)).isEqualTo("Cold"));
    }

    private long deletedShop() {
        long id = api().post("/shops", shop("Gone")).id();
        api().delete("/shops/" + id).expect(204);
        return id;
    }
}
