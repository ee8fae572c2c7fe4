package io.cacheguard.bootstrap.rest;

import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.info.Info;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.IntegerSchema;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.media.ObjectSchema;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.media.StringSchema;
import io.swagger.v3.oas.models.responses.ApiResponse;
import io.swagger.v3.oas.models.security.SecurityScheme;
import org.springdoc.core.customizers.OpenApiCustomizer;
import org.springframework.stereotype.Component;

/** What the OpenAPI document says beyond the controller's methods: its title, the token and the form of errors. */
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
        ApiResponse problem = new ApiResponse()
                .description("An RFC 9457 problem, whose detail names the cause")
                .content(new Content()
                        .addMediaType(
                                "application/problem+json", new MediaType().schema(new Schema<>().$ref("Problem"))));
        api.getPaths().values().stream()
                .flatMap(path -> path.readOperations().stream())
                .forEach(operation -> operation.getResponses().addApiResponse("default", problem));
    }
}
