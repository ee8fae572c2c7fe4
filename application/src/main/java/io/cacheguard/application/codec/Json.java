package io.cacheguard.application.codec;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.Serializers;
import tools.jackson.databind.ser.std.NullSerializer;
import tools.jackson.databind.type.TypeFactory;

/** Jackson, set up to lose nothing. Its annotations are passed over: they shape a value for an API's readers. */
final class Json {

    private final JsonMapper mapper;
    private final ObjectWriter writer;

    /** Has the application's serializers, and {@link NullSerializer} in place of Jackson's own. */
    private final @Nullable JsonMapper modulesOnly;

    Json(List<JacksonModule> modules) {
        mapper = JsonMapper.builder(
                        JsonFactory.builder().recyclerPool(new Buffers()).build())
                .disable(MapperFeature.USE_ANNOTATIONS)
                .changeDefaultVisibility(rules -> rules.withVisibility(PropertyAccessor.FIELD, Visibility.ANY)
                        .withVisibility(PropertyAccessor.GETTER, Visibility.NONE)
                        .withVisibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
                        .withVisibility(PropertyAccessor.SETTER, Visibility.NONE))
                .disable(EnumFeature.WRITE_ENUMS_USING_TO_STRING, EnumFeature.READ_ENUMS_USING_TO_STRING)
                .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
                .disable(DateTimeFeature.NORMALIZE_DESERIALIZED_ZONE_ID)
                .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
                .addModules(modules)
                .build();
        writer = mapper.writerFor(Writing.class);
        modulesOnly = modules.isEmpty()
                ? null
                : JsonMapper.builder()
                        .addModule(new NoDefaults())
                        .addModules(modules)
                        .build();
    }

    TypeFactory types() {
        return mapper.getTypeFactory();
    }

    byte[] write(Writing writing) {
        return writer.writeValueAsBytes(writing);
    }

    JsonParser parser(byte[] bytes, int offset, int length) {
        return mapper.createParser(bytes, offset, length);
    }

    boolean hasModuleFor(JavaType type) {
        if (modulesOnly == null || type.isContainerType() || type.isEnumType()) {
            return false;
        }
        try (JsonGenerator unused = modulesOnly.createGenerator(OutputStream.nullOutputStream())) {
            return !(((SerializationContext) unused.objectWriteContext()).findValueSerializer(type)
                    instanceof NullSerializer);
        }
    }

    @SuppressWarnings("serial") // Jackson's extension points are Serializable; this one never is serialized.
    private static final class NoDefaults extends SimpleModule {

        @Override
        public void setupModule(SetupContext context) {
            context.addSerializers(new Serializers.Base() {
                @Override
                public ValueSerializer<?> findSerializer(
                        SerializationConfig config,
                        JavaType type,
                        BeanDescription.Supplier bean,
                        JsonFormat.Value format) {
                    return NullSerializer.instance;
                }
            });
        }
    }
}
