package io.cacheguard.application.codec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import io.cacheguard.domain.codec.ValueCodec;
import io.cacheguard.domain.codec.ValueCodecs;
import java.lang.reflect.Type;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.cfg.DateTimeFeature;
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
        JsonMapper.Builder json = JsonMapper.builder()
                .changeDefaultVisibility(rules -> rules.withVisibility(PropertyAccessor.FIELD, Visibility.ANY)
                        .withVisibility(PropertyAccessor.GETTER, Visibility.NONE)
                        .withVisibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
                        .withVisibility(PropertyAccessor.SETTER, Visibility.NONE))
                .enable(MapperFeature.ALLOW_FINAL_FIELDS_AS_MUTATORS)
                .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
                .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
                .addModule(new SimpleModule("sets-keep-their-order")
                        .addAbstractTypeMapping(Set.class, LinkedHashSet.class))
                .addModules(modules);
        JsonMapper mapper = ShapeGuard.confine(json, shape).build();
        JavaType root = mapper.constructType(type);
        return new Codec<>("json\n" + shape.describe(), mapper.writerFor(root), mapper.readerFor(root));
    }

    private record Codec<V>(String schema, ObjectWriter writer, ObjectReader reader) implements ValueCodec<V> {

        @Override
        public byte[] encode(V value) {
            byte[] json = writer.writeValueAsBytes(value);
            RoundTrip.check(value, decode(json, 0, json.length));
            return json;
        }

        @Override
        public V decode(byte[] bytes, int offset, int length) {
            return requireNonNull(reader.readValue(bytes, offset, length), "the JSON is null");
        }
    }
}
