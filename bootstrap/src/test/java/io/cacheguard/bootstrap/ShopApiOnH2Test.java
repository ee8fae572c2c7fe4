package io.cacheguard.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

final class ShopApiOnH2Test extends ShopApiContract {

    @AutoClose
    private static final Node NODE = Node.start();

    @Override
    Caller api() {
        return NODE.caller();
    }

    @Test
    void sampleShopsStartAtIdOne() {
        assertThat(api().get("/shops?ids=1,2,3,4").json().findValuesAsString("name"))
                .containsExactly("Harbour Noodle House", "Corner Bakery", "Red Lantern Hotpot", "Café Lumière");
    }

    @Test
    void metricsCountRequests() {
        api().get("/shops/1").expect(200);

        await().untilAsserted(() -> assertThat(
                        api().get("/actuator/prometheus").expect(200).body())
                .contains("http_server_requests_seconds_count", "uri=\"/shops/{id}\""));
    }

    @Test
    void swaggerUiLoadsAndDescribesTheApi() {
        String page = api().get("/swagger-ui.html").expect(302).header("Location");
        assertThat(page).endsWith("/swagger-ui/index.html");
        assertThat(api().get("/swagger-ui/index.html").expect(200).header("X-Frame-Options"))
                .isEqualTo("DENY");
        api().get("/swagger-ui/swagger-ui-bundle.js").expect(200);
        assertThat(api().get("/swagger-ui/swagger-initializer.js").body()).contains("/v3/api-docs/swagger-config");

        JsonNode document = api().get("/v3/api-docs").expect(200).json();
        assertThat(document.get("paths").propertyNames()).containsExactlyInAnyOrder("/shops", "/shops/{id}");
        assertThat(document.at("/paths/~1shops/post/responses").propertyNames()).contains("201", "default");
        JsonNode read = document.at("/paths/~1shops~1{id}/get/responses");
        assertThat(read.at("/200/headers").propertyNames()).containsExactly("Cache-Status");
        assertThat(read.at("/404/headers").propertyNames()).containsExactly("Cache-Status");
        assertThat(read.at("/503/headers").propertyNames()).containsExactly("Retry-After");
        assertThat(document.at("/components/schemas/ShopBody/properties/avgPrice/type")
                        .toString())
                .contains("integer");
        assertThat(document.findValuesAsString("$ref"))
                .isNotEmpty()
                .allMatch(reference -> document.at(reference.substring(1)).isObject());
    }
}
