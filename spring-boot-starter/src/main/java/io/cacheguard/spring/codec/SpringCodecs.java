package io.cacheguard.spring.codec;

import io.cacheguard.application.codec.FieldCodecs;
import io.cacheguard.domain.codec.KeyCodec;
import io.cacheguard.domain.codec.ValueCodecs;
import java.util.List;
import java.util.stream.Stream;

/** The codecs for the keys and results of cached methods. */
public final class SpringCodecs {

    /** Spring's own classes of data, which a method or a direct {@code Cache.put} may hand over as an {@code Object}. */
    private static final List<String> SPRING_VALUES = List.of(
            "org.springframework.data.domain",
            "org.springframework.http.ResponseEntity",
            "org.springframework.util.LinkedCaseInsensitiveMap",
            "org.springframework.util.LinkedMultiValueMap");

    private SpringCodecs() {}

    /**
     * Returns codecs under which a value declared as {@code Object} may be of any class in the packages, or one of Spring
     * Data's pages.
     */
    public static ValueCodecs values(List<String> applicationPackages, ClassLoader loader) {
        return new FieldCodecs()
                .trusting(
                        Stream.concat(applicationPackages.stream(), SPRING_VALUES.stream())
                                .toList(),
                        loader);
    }

    /** Returns a codec that throws {@link IllegalArgumentException}, naming the class, for a key that is not data. */
    public static KeyCodec<Object> keys() {
        return SpringKeys.STRUCTURE;
    }
}
