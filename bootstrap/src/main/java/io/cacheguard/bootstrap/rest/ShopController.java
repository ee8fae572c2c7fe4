package io.cacheguard.bootstrap.rest;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import io.cacheguard.bootstrap.shop.Shop;
import io.cacheguard.bootstrap.shop.Shops;
import io.cacheguard.domain.Answer;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.security.SecurityRequirement;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.json.JsonMapper;

@RestController
@RequestMapping(path = "/shops", produces = APPLICATION_JSON_VALUE)
@Tag(name = "Shops")
final class ShopController {

    private final Shops shops;
    private final ObjectWriter json;

    ShopController(Shops shops, JsonMapper json) {
        this.shops = shops;
        this.json = json.writerFor(Shop.class);
    }

    /** It states the length, since a reply of unknown length is sent in chunks, with a second write to the socket. */
    @GetMapping("/{id}")
    @Operation(summary = "Read a shop")
    @ApiResponse(
            responseCode = "200",
            description = "OK",
            content = @Content(schema = @Schema(implementation = Shop.class)))
    void read(@PathVariable @Parameter(example = "1") String id, HttpServletResponse response) throws IOException {
        long shopId = ShopIds.one(id);
        Answer<Shop> answer = shops.find(shopId);
        response.setHeader(CacheStatusHeader.NAME, CacheStatusHeader.of(answer.source()));
        byte[] body = json.writeValueAsBytes(answer.value().orElseThrow(() -> new NoSuchShopException(shopId)));
        response.setContentType(APPLICATION_JSON_VALUE);
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }

    @GetMapping
    @Operation(summary = "Read up to " + ShopIds.MAX_COUNT + " shops, leaving out those that do not exist")
    ResponseEntity<List<Shop>> readAll(@RequestParam @Parameter(example = "1,2,3") String ids) {
        List<Answer<Shop>> answers = shops.findAll(ShopIds.many(ids));
        List<Shop> found =
                answers.stream().flatMap(answer -> answer.value().stream()).toList();
        return ResponseEntity.ok()
                .header(CacheStatusHeader.NAME, CacheStatusHeader.of(answers))
                .body(found);
    }

    @PostMapping(consumes = APPLICATION_JSON_VALUE)
    @ResponseStatus(HttpStatus.CREATED)
    @Operation(summary = "Create a shop", security = @SecurityRequirement(name = ApiDescription.ADMIN_TOKEN))
    ResponseEntity<Shop> create(@RequestBody ShopBody body) {
        Shop shop = shops.create(body.details());
        return ResponseEntity.created(URI.create("/shops/" + shop.id())).body(shop);
    }

    @PutMapping(path = "/{id}", consumes = APPLICATION_JSON_VALUE)
    @Operation(summary = "Replace a shop", security = @SecurityRequirement(name = ApiDescription.ADMIN_TOKEN))
    Shop replace(@PathVariable @Parameter(example = "1") String id, @RequestBody ShopBody body) {
        long shopId = ShopIds.one(id);
        return shops.replace(shopId, body.detailsOf(shopId)).orElseThrow(() -> new NoSuchShopException(shopId));
    }

    @DeleteMapping("/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @Operation(summary = "Delete a shop", security = @SecurityRequirement(name = ApiDescription.ADMIN_TOKEN))
    void delete(@PathVariable String id) {
        long shopId = ShopIds.one(id);
        if (!shops.delete(shopId)) {
            throw new NoSuchShopException(shopId);
        }
    }
}
