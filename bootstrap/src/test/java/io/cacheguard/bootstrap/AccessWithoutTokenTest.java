package io.cacheguard.bootstrap;

import static io.cacheguard.bootstrap.Caller.shop;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class AccessWithoutTokenTest {

    @AutoClose
    private static final Node NODE = Node.start("cacheguard.admin-token=  ");

    private final Caller api = NODE.caller();

    @ParameterizedTest
    @CsvSource({
        "Origin, https://other.example",
        "Origin, null",
        "Origin, http://127.0.0.1:1",
        "Sec-Fetch-Site, cross-site",
        "Sec-Fetch-Site, same-site"
    })
    void aPageFromAnotherOriginChangesNothing(String header, String value) {
        String path = api.create("Mine");
        Caller page = api.with(header, value);

        page.post("/shops", shop("Theirs")).expectProblem(403, "another origin");
        page.with("Content-Type", "text/plain").post("/shops", shop("Theirs")).expectProblem(403, "another origin");
        page.put(path, shop("Theirs")).expectProblem(403, "another origin");
        page.delete(path).expectProblem(403, "another origin");
        page.post("/drills/race", "").expectProblem(403, "another origin");
        page.post("/actuator/cacheguard", "{}").expectProblem(403, "another origin");

        assertThat(api.nameAt(path)).isEqualTo("Mine");
    }

    @ParameterizedTest
    @ValueSource(strings = {"text/plain", "application/x-www-form-urlencoded", "multipart/form-data; boundary=x"})
    void whatAFormCanSendIsRefusedEvenFromABrowserThatNamesNoOrigin(String contentType) {
        api.with("Content-Type", contentType).post("/shops", shop("Theirs")).expectProblem(415, "application/json");
    }

    @Test
    void aPreflightGrantsNothing() {
        Reply preflight = api.raw(
                "OPTIONS /shops/1",
                "Host: localhost",
                "Origin: https://other.example",
                "Access-Control-Request-Method: DELETE");

        assertThat(preflight.header("Access-Control-Allow-Origin")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"other.example:8080", "localhost.other.example", "127.0.0.1.other.example"})
    void aNameThatWasReboundToLoopbackChangesNothingAndMakesNoAdminCall(String host) {
        String path = api.create("Mine");
        String[] sameOrigin = {"Host: " + host, "Origin: http://" + host, "Sec-Fetch-Site: same-origin"};

        api.raw("DELETE " + path, sameOrigin).expectProblem(403, "Host header");
        api.raw("POST /drills/race", sameOrigin).expectProblem(403, "Host header");
        api.raw("GET /actuator/prometheus", sameOrigin).expectProblem(403, "Host header");

        api.raw("GET " + path, sameOrigin).expect(200);
        api.raw("GET /actuator/health", sameOrigin).expect(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"localhost:8080", "LOCALHOST", "127.0.0.1:8080", "[::1]:8080"})
    void theServicesOwnPagesAndPlainClientsMayWrite(String host) {
        api.raw("DELETE " + api.create("A"), "Host: " + host).expect(204);
        api.raw("DELETE " + api.create("B"), "Host: " + host, "Origin: http://" + host, "Sec-Fetch-Site: same-origin")
                .expect(204);
    }

    @Test
    void aLinkFromAnotherSiteToTheMetricsWorks() {
        api.with("Sec-Fetch-Site", "cross-site").get("/actuator/prometheus").expect(200);
    }
}
