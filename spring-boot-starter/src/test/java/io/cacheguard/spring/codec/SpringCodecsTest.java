package io.cacheguard.spring.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.cacheguard.domain.ValueType;
import io.cacheguard.domain.codec.KeyCodec;
import io.cacheguard.domain.codec.ValueCodec;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageImpl;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Slice;
import org.springframework.data.domain.SliceImpl;
import org.springframework.data.domain.Sort;
import org.springframework.data.jpa.domain.JpaSort;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockMultipartFile;
import org.springframework.stereotype.Service;
import org.springframework.util.LinkedCaseInsensitiveMap;

final class SpringCodecsTest {

    private static final KeyCodec<Object> KEYS = SpringCodecs.keys();
    private static final Sort BY_NAME =
            Sort.by(Sort.Order.desc("name").ignoreCase().nullsLast());
    private static final List<Shop> SHOPS = List.of(new Shop("a"), new Shop("b"));

    record Shop(String name) {}

    static class Query {
        String text = "s3cret";
    }

    /** Abstract, so that no application in these tests scans it in. */
    @Service
    abstract static class Prices {
        String url = "s3cret";
    }

    @Test
    void pagesAndSlicesComeBackEqualWhetherOrNotTheirTypeIsDeclared() {
        Page<Shop> page = new PageImpl<>(SHOPS, PageRequest.of(1, 2, BY_NAME), 9);

        assertComesBack(new ValueType<Page<Shop>>() {}.type(), page);
        assertComesBack(new ValueType<Page<Shop>>() {}.type(), Page.empty());
        assertComesBack(new ValueType<Slice<Shop>>() {}.type(), page);
        assertComesBack(
                new ValueType<Slice<Shop>>() {}.type(), new SliceImpl<>(SHOPS, Pageable.unpaged(BY_NAME), true));
        assertComesBack(Pageable.class, PageRequest.of(0, 5, JpaSort.unsafe("length(name)")));
        assertComesBack(Sort.class, Sort.unsorted());
    }

    @Test
    void aResponseComesBackWithItsStatusAndHeaders() {
        ResponseEntity<List<Shop>> response = ResponseEntity.status(203)
                .contentType(MediaType.APPLICATION_JSON)
                .eTag("7")
                .body(SHOPS);
        Type type = new ValueType<ResponseEntity<List<Shop>>>() {}.type();

        assertComesBack(type, response);
        assertThat(copy(type, response).getHeaders().getFirst("etag")).isEqualTo("\"7\"");
    }

    @Test
    void theRowsOfAJdbcQueryStillIgnoreTheCaseOfTheirColumns() {
        Map<String, Object> row = new LinkedCaseInsensitiveMap<>();
        row.put("NAME", "a");

        assertThat(copy(new ValueType<List<Map<String, Object>>>() {}.type(), List.of(row))
                        .get(0)
                        .get("name"))
                .isEqualTo("a");
    }

    @Test
    void theKeysThatSpringMakesAreReadable() {
        assertThat(KEYS.encode(SimpleKey.EMPTY)).isEqualTo("()");
        assertThat(KEYS.encode(new SimpleKey("eu", 42L, null, "null"))).isEqualTo("(\"eu\",Long:42,null,\"null\")");
        assertThat(KEYS.encode(PageRequest.of(1, 20, Sort.by("name"))))
                .isEqualTo("Page(Integer:1,Integer:20,Sort(\"ASC name\"))");
    }

    @Test
    void keysThatDifferInAnythingHaveDifferentTexts() {
        Stream<Object> keys = Stream.of(
                new SimpleKey("a", "b"),
                new SimpleKey("a,b"),
                new SimpleKey(new SimpleKey("a", "b")),
                List.of("a", "b"),
                new String[] {"a", "b"},
                Pageable.unpaged(),
                Pageable.unpaged(BY_NAME),
                PageRequest.of(1, 2),
                PageRequest.of(2, 1),
                PageRequest.of(1, 2, BY_NAME),
                BY_NAME,
                BY_NAME.ascending(),
                Sort.by(Sort.Order.desc("name").ignoreCase()),
                Sort.by(Sort.Order.desc("name")),
                Sort.by("name"),
                JpaSort.unsafe("name"),
                Sort.unsorted());

        assertThat(keys.map(KEYS::encode)).doesNotHaveDuplicates();
    }

    @Test
    void whatIsNotDataIsRefusedByItsClassAlone() {
        ProxyFactory proxies = new ProxyFactory(new Query());
        proxies.setProxyTargetClass(true);

        assertThat(List.of(
                        new Prices() {},
                        new MockHttpServletRequest("GET", "/s3cret"),
                        new MockMultipartFile("s3cret", new byte[0]),
                        proxies.getProxy()))
                .allSatisfy(part -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> KEYS.encode(new SimpleKey("s3cret", part)))
                        .withMessageContaining(part.getClass().getName())
                        .withMessageNotContaining("s3cret"));
    }

    private static void assertComesBack(Type type, Object value) {
        assertThat(copy(type, value)).isEqualTo(value);
        assertThat(copy(Object.class, value)).isEqualTo(value);
    }

    private static <V> V copy(Type type, V value) {
        ValueCodec<V> codec = SpringCodecs.values(List.of(Shop.class.getPackageName()), Shop.class.getClassLoader())
                .forType(type);
        byte[] bytes = codec.encode(value);
        return codec.decode(bytes, 0, bytes.length);
    }
}
