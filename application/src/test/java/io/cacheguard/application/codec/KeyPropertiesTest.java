package io.cacheguard.application.codec;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.application.codec.Samples.Box;
import io.cacheguard.application.codec.Samples.Entity;
import io.cacheguard.application.codec.Samples.Size;
import io.cacheguard.application.codec.TextKeys.Tuple;
import io.cacheguard.domain.codec.KeyCodec;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Keys are drawn from few parts and from the characters of the syntax, so that near misses and equal keys are common. */
final class KeyPropertiesTest {

    private static final KeyCodec<Object> KEYS =
            TextKeys.ofArguments(part -> part instanceof Tuple tuple ? tuple : null);

    @Property(seed = "1", tries = 60)
    void keysShareATextExactlyWhenTheyAreEqual(@ForAll("manyKeys") List<Object> keys) {
        Map<String, Object> byText = new HashMap<>();
        Map<Object, String> byKey = new HashMap<>();
        for (Object key : keys) {
            String text = KEYS.encode(key);
            assertThat(byText.computeIfAbsent(text, _ -> key)).isEqualTo(key);
            assertThat(byKey.computeIfAbsent(key, _ -> text)).isEqualTo(text);
        }
    }

    @Provide
    Arbitrary<List<Object>> manyKeys() {
        Arbitrary<Object> simple = Arbitraries.oneOf(
                Arbitraries.strings().withChars("\",\\").ofMaxLength(3),
                Arbitraries.of(1, 1L, -1L, '1', "1", "Long:1", "null", "", "[]", "()", 1d, true, Size.SMALL, "SMALL"),
                Combinators.combine(Arbitraries.longs().between(0, 1), Arbitraries.of("a", "b"))
                        .as(Entity::new));
        return Arbitraries.oneOf(simple, composite(simple), composite(Arbitraries.oneOf(simple, composite(simple))))
                .list()
                .ofSize(500);
    }

    private static Arbitrary<Object> composite(Arbitrary<Object> part) {
        Arbitrary<Object> orNull = part.injectNull(0.1);
        Arbitrary<List<Object>> parts = orNull.list().ofMaxSize(3);
        return Arbitraries.oneOf(
                parts,
                parts.map(LinkedHashSet::new),
                parts.map(list -> new Tuple("", list)),
                orNull.map(Box::new),
                orNull.map(Optional::ofNullable),
                Combinators.combine(orNull, orNull).as(Collections::singletonMap));
    }
}
