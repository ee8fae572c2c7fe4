package io.cacheguard.application.codec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import io.cacheguard.domain.codec.ValueCodec;
import io.cacheguard.domain.codec.ValueCodecs;
import java.lang.reflect.Type;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/**
 * Values as JSON, made from their fields. Records, generics, sealed hierarchies, and classes that Jackson can construct
 * need no annotations. Every encoded value is decoded and compared once, and refused if it came back changed.
 */
public final class JsonCodecs implements ValueCodecs {

    private final List<JacksonModule> modules;

    /** Takes Jackson modules for the types that Jackson cannot handle by itself. */
    public JsonCodecs(JacksonModule... modules) {
        this.modules = List.of(modules);
    }

    @Override
    public <V> ValueCodec<V> forType(Type type) {
        TypeShape shape = new TypeShape(type);
        AtomicReference<JsonMapper> built = new AtomicReference<>();
        JsonMapper.Builder json = JsonMapper.builder()
                .annotationIntrospector(new StateAnnotations())
                .changeDefaultVisibility(rules -> rules.withVisibility(PropertyAccessor.FIELD, Visibility.ANY)
                        .withVisibility(PropertyAccessor.GETTER, Visibility.NONE)
                        .withVisibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
                        .withVisibility(PropertyAccessor.SETTER, Visibility.NONE))
                .enable(MapperFeature.ALLOW_FINAL_FIELDS_AS_MUTATORS)
                .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
                .disable(EnumFeature.WRITE_ENUMS_USING_TO_STRING, EnumFeature.READ_ENUMS_USING_TO_STRING)
                .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
                .disable(DateTimeFeature.NORMALIZE_DESERIALIZED_ZONE_ID)
                .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
                .addModule(new SimpleModule("containers-keep-their-order")
                        .addAbstractTypeMapping(Set.class, LinkedHashSet.class)
                        .addAbstractTypeMapping(Map.class, LinkedHashMap.class))
                .addModule(new CompositeMapKeys(() -> requireNonNull(built.get())))
                .addModules(modules);
        JsonMapper mapper = ShapeGuard.confine(json, shape).build();
        built.set(mapper);
        JavaType root = mapper.constructType(type);
        return new Codec<>("json\n" + shape.describe(), mapper.writerFor(root), mapper.readerFor(root));
    }

    private record Codec<V>(String schema, ObjectWriter writer, ObjectReader reader) implements ValueCodec<V> {

        @Override
        public byte[] encode(V value) {
            try {
                byte[] json = writer.writeValueAsBytes(value);
                RoundTrip.check(value, decode(json, 0, json.length));
                return json;
            } catch (RuntimeException e) {
                throw Refusal.of(e);
            }
        }

        @Override
        public V decode(byte[] bytes, int offset, int length) {
            try {
                return requireNonNull(reader.readValue(bytes, offset, length));
            } catch (RuntimeException e) {
                throw Refusal.of(e);
            }
        }
    }
}
