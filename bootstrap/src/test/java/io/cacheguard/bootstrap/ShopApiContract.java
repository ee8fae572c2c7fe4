package io.cacheguard.bootstrap;

import static io.cacheguard.bootstrap.Caller.shop;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What the REST API does on every database. */
abstract class ShopApiContract {

    @AutoClose("shutdownNow")
    private final ExecutorService threads = Executors.newFixedThreadPool(8);

    abstract Caller api();

    @Test
    void aShopIsCreatedReadReplacedAndDeleted() {
        Reply created = api().post("/shops", shop("Noodles")).expect(201);
        String path = "/shops/" + created.id();
        assertThat(created.header("Location")).isEqualTo(path);
        assertThat(created.body())
                .isEqualTo(
                        "{\"id\":%d,\"name\":\"Noodles\",\"address\":\"1 Main Street\",\"avgPrice\":80,\"score\":4.5}"
                                .formatted(created.id()));
        assertThat(api().get(path).expect(200).body()).isEqualTo(created.body());

        Reply replaced =
                api().put(path, "{\"name\": \"Rice\", \"avgPrice\": 0}").expect(200);
        assertThat(replaced.body())
                .isEqualTo("{\"id\":%d,\"name\":\"Rice\",\"address\":null,\"avgPrice\":0,\"score\":null}"
                        .formatted(created.id()));
        assertThat(api().get(path).expect(200).body()).isEqualTo(replaced.body());

        api().delete(path).expect(204);
        api().get(path).expectProblem(404, "no shop with id " + created.id());
        api().put(path, shop("Back")).expectProblem(404, "no shop");
        api().delete(path).expectProblem(404, "no shop");
    }

    @Test
    void aNewShopIsFoundEvenIfItsAbsenceWasCached() {
        String next = "/shops/" + (api().post("/shops", shop("First")).id() + 1);
        api().get(next).expect(404);

        assertThat(api().create("Second")).isEqualTo(next);
        assertThat(api().nameAt(next)).isEqualTo("Second");
    }

    @Test
    void aListHasTheShopsThatExistOnceEachInTheOrderAskedFor() {
        long first = api().post("/shops", shop("First")).id();
        long second = api().post("/shops", shop("Second")).id();

        JsonNode list = api().get("/shops?ids=%d,999999,+%d,%d,".formatted(second, first, second))
                .expect(200)
                .json();

        assertThat(list.findValuesAsString("name")).containsExactly("Second", "First");
    }

    @Test
    void aListTakesAThousandIdsOfAnyLengthAndNoMore() {
        String ids = LongStream.range(0, 1_000)
                .mapToObj(i -> Long.toString(Long.MAX_VALUE - i))
                .collect(joining(","));

        assertThat(api().get("/shops?ids=" + ids).expect(200).body()).isEqualTo("[]");
        api().get("/shops?ids=1," + ids).expectProblem(400, "at most 1000 ids");
    }

    @Test
    void valuesAtTheLimitsComeBackUnchanged() {
        String name = "🍜".repeat(200);
        String address = "'; -- <b>\\n" + "🏠".repeat(490);
        String body = "{\"name\":\"%s\",\"address\":\"%s\",\"avgPrice\":%d,\"score\":0.1}"
                .formatted(name, address, Long.MAX_VALUE);

        JsonNode stored = api().get(api().post("/shops", body).expect(201).header("Location"))
                .json();

        assertThat(stored.get("name").stringValue()).isEqualTo(name);
        assertThat(stored.get("address").stringValue()).isEqualTo(address.replace("\\n", "\n"));
        assertThat(stored.get("avgPrice").longValue()).isEqualTo(Long.MAX_VALUE);
        assertThat(stored.get("score").doubleValue()).isEqualTo(0.1);
    }

    @Test
    void rivalWritesOfOneShopEachSucceedOrFindItGone() throws Exception {
        for (int round = 0; round < 20; round++) {
            String path = api().create("Contested");
            List<Callable<Reply>> calls = new ArrayList<>();
            for (int i = 0; i < 4; i++) {
                calls.add(() -> api().put(path, shop("Changed")));
                calls.add(() -> api().get(path));
                calls.add(() -> api().put(path, shop("Changed again")));
                calls.add(() -> api().delete(path));
            }
            List<Integer> statuses = new ArrayList<>();
            for (Future<Reply> reply : threads.invokeAll(calls)) {
                statuses.add(reply.get().status());
            }

            assertThat(statuses).isSubsetOf(200, 204, 404).containsOnlyOnce(204);
            api().get(path).expect(404);
        }
    }
}
