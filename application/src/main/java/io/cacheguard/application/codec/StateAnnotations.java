package io.cacheguard.application.codec;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.introspect.PotentialCreator;

/**
 * Reads a class as a cache needs it. {@code @JsonFormat} and {@code @JsonInclude} are meant for an API's readers and
 * lose detail, so they are passed over. {@code @JsonIgnore} holds: it may guard a secret.
 */
@SuppressWarnings("serial") // Jackson's extension points are Serializable; this one never is serialized.
final class StateAnnotations extends JacksonAnnotationIntrospector {

    @Override
    public JsonFormat.Value findFormat(MapperConfig<?> config, Annotated member) {
        return JsonFormat.Value.empty();
    }

    @Override
    public JsonInclude.Value findPropertyInclusion(MapperConfig<?> config, Annotated member) {
        return JsonInclude.Value.empty();
    }

    /** Prefers the constructor without parameters, and then one whose parameters are named after all the fields. */
    @Override
    public @Nullable PotentialCreator findPreferredCreator(
            MapperConfig<?> config,
            AnnotatedClass type,
            List<PotentialCreator> constructors,
            List<PotentialCreator> factories,
            Optional<PotentialCreator> withoutParameters) {
        if (withoutParameters.isPresent() || Fields.ofJdk(type.getRawType())) {
            return null;
        }
        Set<String> fields =
                Fields.of(type.getRawType()).stream().map(Field::getName).collect(Collectors.toSet());
        return constructors.stream()
                .filter(constructor -> fields.equals(parameterNames(constructor.introspectParamNames(config))))
                .findFirst()
                .map(constructor ->
                        constructor.isAnnotated() ? constructor : constructor.overrideMode(JsonCreator.Mode.PROPERTIES))
                .orElse(null);
    }

    private static Set<String> parameterNames(PotentialCreator constructor) {
        return IntStream.range(0, constructor.paramCount())
                .mapToObj(constructor::implicitNameSimple)
                .collect(Collectors.toSet());
    }
}
