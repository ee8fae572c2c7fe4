package io.cacheguard.bootstrap.rest;

import static java.util.Objects.requireNonNull;

import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.headers.Header;
import io.swagger.v3.oas.models.info.Info;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.IntegerSchema;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.media.ObjectSchema;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.media.StringSchema;
import io.swagger.v3.oas.models.responses.ApiResponse;
import io.swagger.v3.oas.models.responses.ApiResponses;
import io.swagger.v3.oas.models.security.SecurityScheme;
import java.util.stream.Stream;
import org.springdoc.core.customizers.OpenApiCustomizer;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;

/** What the OpenAPI document says beyond the controller's methods: its title, the token, headers and errors. */
@Component
final class ApiDescription implements OpenApiCustomizer {

    static final String ADMIN_TOKEN = "adminToken";

    @Override
    public void customise(OpenAPI api) {
        api.info(new Info().title("CacheGuard shop service").version("1"));
        api.schemaRequirement(
                ADMIN_TOKEN,
                new SecurityScheme()
                        .type(SecurityScheme.Type.HTTP)
                        .scheme("bearer")
                        .description("The value of cacheguard.admin-token. Needed only if that is set."));

        api.schema(
                "Problem",
                new ObjectSchema()
                        .addProperty("title", new StringSchema())
                        .addProperty("status", new IntegerSchema())
                        .addProperty("detail", new StringSchema()));
        ApiResponse other = problem("An RFC 9457 problem, whose detail names the cause");
        ApiResponse unavailable = problem("The database failed, or the read was shed to protect it")
                .addHeaderObject(
                        HttpHeaders.RETRY_AFTER,
                        new Header().description("Seconds to wait").schema(new IntegerSchema()));
        api.getPaths().values().stream()
                .flatMap(path -> path.readOperations().stream())
                .forEach(operation -> operation
                        .getResponses()
                        .addApiResponse("503", unavailable)
                        .addApiResponse("default", other));

        Header cacheStatus = new Header()
                .description("Where the answer came from, as in RFC 9211")
                .schema(new StringSchema().example("CacheGuard; hit; detail=near"));
        ApiResponses one = responsesToGet(api, "/shops/{id}").addApiResponse("404", problem("There is no such shop"));
        Stream.of(one.get("200"), one.get("404"), responsesToGet(api, "/shops").get("200"))
                .forEach(answer -> requireNonNull(answer).addHeaderObject(CacheStatusHeader.NAME, cacheStatus));
    }

    private static ApiResponses responsesToGet(OpenAPI api, String path) {
        return requireNonNull(api.getPaths().get(path)).getGet().getResponses();
    }

    private static ApiResponse problem(String description) {
        return new ApiResponse()
                .description(description)
                .content(new Content()
                        .addMediaType(
                                "application/problem+json", new MediaType().schema(new Schema<>().$ref("Problem"))));
    }
}
