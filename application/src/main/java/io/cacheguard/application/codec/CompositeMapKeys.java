package io.cacheguard.application.codec;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.KeyDeserializer;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.ValueSerializerModifier;

/** Lets records, lists and other composite values be the keys of maps: a key's name is its own JSON. */
@SuppressWarnings("serial") // Jackson's extension points are Serializable; these never are serialized.
final class CompositeMapKeys extends SimpleModule {

    private final Supplier<ObjectMapper> mapper;

    /** The mapper is the one that this module is part of, and is asked for only once it is built. */
    CompositeMapKeys(Supplier<ObjectMapper> mapper) {
        super("composite-map-keys");
        this.mapper = mapper;
    }

    @Override
    public void setupModule(SetupContext context) {
        context.addKeyDeserializers(this::reader);
        context.addSerializerModifier(new ValueSerializerModifier() {
            @Override
            public ValueSerializer<?> modifyKeySerializer(
                    SerializationConfig config,
                    JavaType type,
                    BeanDescription.Supplier bean,
                    ValueSerializer<?> plain) {
                return composite(type) ? writer(type) : plain;
            }
        });
    }

    private ValueSerializer<Object> writer(JavaType type) {
        return new ValueSerializer<>() {
            @Override
            public void serialize(Object key, JsonGenerator json, SerializationContext context) {
                json.writeName(mapper.get().writerFor(type).writeValueAsString(key));
            }
        };
    }

    private @Nullable KeyDeserializer reader(
            JavaType type, DeserializationConfig config, BeanDescription.Supplier bean) {
        if (!composite(type)) {
            return null;
        }
        return new KeyDeserializer() {
            @Override
            public Object deserializeKey(String name, DeserializationContext context) {
                return mapper.get().readValue(name, type);
            }
        };
    }

    private static boolean composite(JavaType type) {
        return !type.isEnumType() && (type.isCollectionLikeType() || !Fields.ofJdk(type.getRawClass()));
    }
}
