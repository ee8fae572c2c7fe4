package io.cacheguard.application.codec;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import java.io.ByteArrayOutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.JsonRecyclerPools;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.Serializers;
import tools.jackson.databind.ser.std.NullSerializer;
import tools.jackson.databind.type.TypeFactory;

/**
 * Jackson, for the JDK's rarer values and for the types of the application's modules. It is set up to lose nothing, and
 * passes over annotations: they shape a value for an API's readers.
 */
final class Json {

    private static final int POOLED_BUFFERS = 16;

    private final JsonMapper mapper;

    /** Has the application's serializers, and {@link NullSerializer} in place of Jackson's own. */
    private final @Nullable JsonMapper modulesOnly;

    Json(List<JacksonModule> modules) {
        mapper = JsonMapper.builder(JsonFactory.builder()
                        .recyclerPool(JsonRecyclerPools.newBoundedPool(POOLED_BUFFERS))
                        .build())
                .disable(MapperFeature.USE_ANNOTATIONS)
                .changeDefaultVisibility(rules -> rules.withVisibility(PropertyAccessor.FIELD, Visibility.ANY)
                        .withVisibility(PropertyAccessor.GETTER, Visibility.NONE)
                        .withVisibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
                        .withVisibility(PropertyAccessor.SETTER, Visibility.NONE))
                .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
                .disable(DateTimeFeature.NORMALIZE_DESERIALIZED_ZONE_ID)
                .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
                .addModules(modules)
                .build();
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

    Form form(JavaType type) {
        ObjectWriter writer = mapper.writerFor(type);
        ObjectReader reader = mapper.readerFor(type);
        return new ScalarForm<>(
                Object.class,
                (out, value) -> out.block(writer.writeValueAsBytes(value)),
                in -> reader.readValue(in.block()));
    }

    boolean hasModuleFor(JavaType type) {
        if (modulesOnly == null || type.isContainerType() || type.isEnumType()) {
            return false;
        }
        try (JsonGenerator unused = modulesOnly.createGenerator(new ByteArrayOutputStream())) {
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
