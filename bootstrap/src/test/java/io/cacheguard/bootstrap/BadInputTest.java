package io.cacheguard.bootstrap;

import static io.cacheguard.bootstrap.Caller.shop;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.ByteArrayInputStream;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;

final class BadInputTest {

    @AutoClose
    private static final Node NODE = Node.start();

    private final Caller api = NODE.caller();

    /** Bodies, with single quotes for double ones, and what the problem must say. */
    static Stream<Arguments> badBodies() {
        return Stream.of(
                arguments("", "missing"),
                arguments("  ", "one JSON object"),
                arguments("null", "JSON object"),
                arguments("[]", "one JSON object"),
                arguments("{'name': 'A', 'avgPrice': 1", "not valid JSON"),
                arguments("{name: 'A'}", "line 1, column 2"),
                arguments("{/* new */ 'name': 'A'}", "comment"),
                arguments("{'name': 'A', 'avgPrice': 1} {}", "nothing after it"),
                arguments("{'name': 'A', 'avgPrice': 1} x", "not valid JSON"),
                arguments("{'name': 'A', 'avgPrice': 1]", "not valid JSON"),
                arguments("{'name': 'A', 'name': 'B', 'avgPrice': 1}", "Duplicate Object property \"name\""),
                arguments("{'name': 'A', 'avgPrice': 1, 'adress': 'B'}", "'adress' is not a known field"),
                arguments("{'x': " + "[".repeat(5_000) + "]".repeat(5_000) + "}", "nesting depth"),
                arguments("{'name': " + "[".repeat(5_000) + "]".repeat(5_000) + "}", "name must be a string"),
                arguments("{'avgPrice': 1}", "name is required"),
                arguments("{'name': ' \\t\\u00a0\\u200b\\u3000', 'avgPrice': 1}", "must not be blank"),
                arguments("{'name': 7, 'avgPrice': 1}", "name must be a string"),
                arguments("{'name': '" + "n".repeat(201) + "', 'avgPrice': 1}", "name may have at most 200"),
                arguments("{'name': 'A\\u0000B', 'avgPrice': 1}", "name must not hold U+0000"),
                arguments("{'name': 'A\\ud83cB', 'avgPrice': 1}", "name must not hold U+D83C"),
                arguments("{'name': 'A', 'address': '\\udf5c', 'avgPrice': 1}", "address must not hold U+DF5C"),
                arguments("{'name': 'A', 'address': '" + "a".repeat(501) + "', 'avgPrice': 1}", "address may have"),
                arguments("{'name': 'A'}", "avgPrice is required"),
                arguments("{'name': 'A', 'avgPrice': -1}", "avgPrice must be a whole number"),
                arguments("{'name': 'A', 'avgPrice': 80.5}", "but is 80.5"),
                arguments("{'name': 'A', 'avgPrice': '80.5'}", "but is 80.5"),
                arguments("{'name': 'A', 'avgPrice': 80.00000000000000000001}", "avgPrice must be a whole number"),
                arguments("{'name': 'A', 'avgPrice': 9223372036854775808}", "avgPrice must be a whole number"),
                arguments("{'name': 'A', 'avgPrice': 1e999999999}", "avgPrice"),
                arguments("{'name': 'A', 'avgPrice': 1e-999999999}", "avgPrice"),
                arguments("{'name': 'A', 'avgPrice': 1e99999999999}", "avgPrice"),
                arguments("{'name': 'A', 'avgPrice': " + "9".repeat(2_000) + "}", "Number value length"),
                arguments("{'name': 'A', 'avgPrice': '1,000'}", "avgPrice must be a number"),
                arguments("{'name': 'A', 'avgPrice': true}", "avgPrice must be a number"),
                arguments("{'name': 'A', 'avgPrice': 1, 'score': NaN}", "NaN"),
                arguments("{'name': 'A', 'avgPrice': 1, 'score': 'NaN'}", "score must be a number"),
                arguments("{'name': 'A', 'avgPrice': 1, 'score': 1e400}", "score must be from 0 to 5"),
                arguments("{'name': 'A', 'avgPrice': 1, 'score': -0.1}", "score must be from 0 to 5"));
    }

    @ParameterizedTest(name = "{index}: {1}")
    @MethodSource("badBodies")
    void aBadBodyIsRefusedWithItsCauseAndChangesNothing(String body, String cause) {
        String before = table();

        api.post("/shops", body.replace('\'', '"')).expectProblem(400, cause);
        api.put("/shops/1", body.replace('\'', '"')).expectProblem(400, cause);

        assertThat(table()).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\uFEFF{'name': 'Café', 'avgPrice': 80}",
                "{\r\n\t'name': ' Café ',\r\n\t'avgPrice': 80.0\r\n}\r\n",
                "{'name': 'Caf\\u00e9', 'avgPrice': 8e1, 'address': null}",
                "{'id': 2, 'name': 'Café', 'avgPrice': '80'}"
            })
    void otherSpellingsOfABodyGiveTheSameShop(String body) {
        assertThat(api.put("/shops/2", body.replace('\'', '"')).expect(200).body())
                .isEqualTo("{\"id\":2,\"name\":\"Café\",\"address\":null,\"avgPrice\":80,\"score\":null}");
    }

    @Test
    void bytesThatAreNotUtf8AreRefusedInsteadOfMangled() {
        api.send("POST", "/shops", BodyPublishers.ofString(shop("Café"), ISO_8859_1))
                .expectProblem(400, "UTF-8");
    }

    @Test
    void anIdInTheBodyNeverRedirectsAWrite() {
        String before = api.get("/shops/3").body();
        String body = "{\"id\": 3, \"name\": \"Copy\", \"avgPrice\": 1}";

        api.put("/shops/4", body).expectProblem(400, "id is 3 in the body but 4 in the path");
        assertThat(api.post("/shops", body).expect(201).id()).isGreaterThan(10);

        assertThat(api.get("/shops/3").body()).isEqualTo(before);
    }

    @Test
    void theSizeLimitHoldsToTheByteWithAndWithoutADeclaredLength() {
        String largest = shop("Padded") + " ".repeat(65_536 - shop("Padded").length());
        api.post("/shops", largest).expect(201);
        chunked(largest).expect(201);
        String before = table();

        api.post("/shops", largest + " ").expectProblem(413, "65536 bytes");
        chunked(largest + " ").expectProblem(413, "65536 bytes");

        assertThat(table()).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(strings = {"abc", "1.5", "0x1", "1%200", "9223372036854775808"})
    void anIdThatIsNoNumberIsRefused(String id) {
        api.get("/shops/" + id).expectProblem(400, "id must be a whole number");
        api.put("/shops/" + id, shop("A")).expectProblem(400, "id must be a whole number");
        api.delete("/shops/" + id).expectProblem(400, "id must be a whole number");
        api.get("/shops?ids=1," + id).expectProblem(400, "ids must be a whole number");
    }

    @Test
    void springsRefusalsAreProblems() {
        api.get("/actuator/health/nothing").expectProblem(404, "Not Found");
        api.get("/shops").expectProblem(400, "'ids'");
        api.with("Accept", "text/html").get("/nowhere").expectProblem(404, "nothing at this path");
        api.with("Accept", "application/xml").get("/shops/1").expectProblem(406, "application/json");
        api.with("Content-Type", "application/x-www-form-urlencoded")
                .put("/shops/1", shop("100%"))
                .expectProblem(415, "Content-Type: application/json");
        api.with("Content-Type", "nonsense").post("/shops", shop("A")).expectProblem(415, "Content-Type");
        assertThat(api.post("/shops/1", shop("A")).expectProblem(405, "POST").header("Allow"))
                .contains("PUT");
    }

    @Test
    void theRefusalsOfTomcatAndOfFiltersAreProblems() {
        api.raw("GET /shops/{id}", "Host: localhost").expectProblem(400, "Invalid character");
        api.raw("GET /shops/%zz", "Host: localhost").expectProblem(400, "URI");
        api.raw("GET /shops?ids=%zz", "Host: localhost").expectProblem(400, "query string");
        api.raw("GET /shops/1;x", "Host: localhost").expectProblem(400, ";");
        api.raw("TRACE /shops/1", "Host: localhost").expectProblem(405, "TRACE");
        api.with("X-Padding", "x".repeat(33_000)).get("/shops/1").expectProblem(400, "too large");
    }

    private Reply chunked(String body) {
        return api.send(
                "POST", "/shops", BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body.getBytes(UTF_8))));
    }

    private static String table() {
        return NODE.context()
                .getBean(JdbcTemplate.class)
                .queryForList("select * from shop order by id")
                .toString();
    }
}
