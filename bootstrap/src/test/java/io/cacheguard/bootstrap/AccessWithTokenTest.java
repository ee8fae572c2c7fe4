package io.cacheguard.bootstrap;

import static io.cacheguard.bootstrap.Caller.shop;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

final class AccessWithTokenTest {

    private static final String TOKEN = "token-of-this-test";

    @AutoClose
    private static final Node NODE = Node.start("cacheguard.admin-token= " + TOKEN + "\n");

    private final Caller anyone = NODE.caller();
    private final Caller admin = anyone.with("Authorization", "Bearer " + TOKEN);

    @Test
    void writesNeedTheToken() {
        String path = admin.create("Mine");

        Reply refused = anyone.post("/shops", shop("Theirs")).expectProblem(401, "Authorization: Bearer");
        anyone.put(path, shop("Theirs")).expectProblem(401, "admin token");
        anyone.delete(path).expectProblem(401, "admin token");
        anyone.post("/drills/race", "").expectProblem(401, "admin token");

        assertThat(refused.header("WWW-Authenticate")).startsWith("Bearer");
        assertThat(refused.header("Set-Cookie")).isEmpty();
        assertThat(anyone.nameAt(path)).isEqualTo("Mine");
        admin.put(path, shop("Changed")).expect(200);
        anyone.with("Authorization", "bearer  " + TOKEN).delete(path).expect(204);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Bearer",
                "Bearer token",
                "Bearer " + TOKEN + "x",
                "Bearer TOKEN-OF-THIS-TEST",
                "Basic " + TOKEN,
                TOKEN
            })
    void anythingButTheTokenIsRefused(String authorization) {
        anyone.with("Authorization", authorization).delete("/shops/1").expectProblem(401, "admin token");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"/actuator", "/actuator/prometheus", "/actuator/cacheguard", "/%61ctuator/prometheus", "/drills"
            })
    void adminCallsNeedTheToken(String path) {
        anyone.get(path).expectProblem(401, "admin token");
        assertThat(admin.get(path).status()).isIn(200, 404);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/shops/1",
                "/shops?ids=1",
                "/actuator/health",
                "/actuator/health/backends",
                "/swagger-ui/index.html",
                "/v3/api-docs"
            })
    void readsAndHealthNeedNone(String path) {
        anyone.get(path).expect(200);
    }

    @Test
    void theTokenWorksUnderAnyHostName() {
        anyone.raw("DELETE " + admin.create("A"), "Host: shops.example", "Authorization: Bearer " + TOKEN)
                .expect(204);
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aSeparateManagementPortKeepsTheRulesAndNothingLogsTheToken(CapturedOutput log) {
        try (Node node = Node.start("cacheguard.admin-token=" + TOKEN, "management.server.port=0")) {
            Caller management = node.managementCaller();

            management.get("/actuator/health").expect(200);
            management.get("/actuator/prometheus").expectProblem(401, "admin token");
            management
                    .with("Authorization", "Bearer " + TOKEN + "x")
                    .get("/actuator/prometheus")
                    .expect(401);
            management
                    .with("Authorization", "Bearer " + TOKEN)
                    .get("/actuator/prometheus")
                    .expect(200);
        }
        assertThat(log.getAll()).contains("Tomcat started").doesNotContain(TOKEN, "security password");
    }
}
