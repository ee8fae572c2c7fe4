package io.cacheguard.application.codec;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DatabindContext;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.KeyDeserializer;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.PolymorphicTypeValidator;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.BeanPropertyWriter;
import tools.jackson.databind.ser.ValueSerializerModifier;

/** Confines a JSON mapper to the classes of one {@link TypeShape}, so that stored bytes can name no other. */
@SuppressWarnings("serial") // Jackson's extension points are Serializable; these never are serialized.
final class ShapeGuard {

    private ShapeGuard() {}

    static JsonMapper.Builder confine(JsonMapper.Builder json, TypeShape shape) {
        PolymorphicTypeValidator subtypes = new KnownSubtypes(shape);
        return json.polymorphicTypeValidator(subtypes)
                .setDefaultTyping(new OpenTypes(shape, subtypes))
                .addModule(new SimpleModule("shape-guard")
                        .setSerializerModifier(new KnownBeans(shape))
                        .setDeserializerModifier(new NoClassValues()));
    }

    /** For {@code @JsonTypeInfo}: decides by name, before the class is even loaded. */
    private static final class KnownSubtypes extends PolymorphicTypeValidator.Base {

        private final TypeShape shape;

        KnownSubtypes(TypeShape shape) {
            this.shape = shape;
        }

        @Override
        public Validity validateSubClassName(DatabindContext context, JavaType declared, String className) {
            return shape.find(className).isPresent() ? Validity.ALLOWED : Validity.DENIED;
        }
    }

    /**
     * Stops at an unknown class, such as a Hibernate proxy, before following its fields into a whole session. Of a known
     * one, it leaves out annotated getters that stand for no field.
     */
    private static final class KnownBeans extends ValueSerializerModifier {

        private final TypeShape shape;

        KnownBeans(TypeShape shape) {
            this.shape = shape;
        }

        @Override
        public List<BeanPropertyWriter> changeProperties(
                SerializationConfig config, BeanDescription.Supplier bean, List<BeanPropertyWriter> properties) {
            Class<?> type = bean.getBeanClass();
            if (type != Object.class && shape.find(type.getName()).isEmpty()) {
                throw Refusal.outsideShape(type);
            }
            Set<String> computed = bean.get().findProperties().stream()
                    .filter(property -> !property.couldDeserialize())
                    .map(BeanPropertyDefinition::getName)
                    .collect(Collectors.toSet());
            properties.removeIf(property -> computed.contains(property.getName()));
            return properties;
        }
    }

    /** Reading a {@code Class} would load and initialize whatever the bytes name. */
    private static final class NoClassValues extends ValueDeserializerModifier {

        @Override
        public ValueDeserializer<?> modifyDeserializer(
                DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> deserializer) {
            refuseClass(bean.getBeanClass());
            return deserializer;
        }

        @Override
        public KeyDeserializer modifyKeyDeserializer(
                DeserializationConfig config, JavaType type, KeyDeserializer deserializer) {
            refuseClass(type.getRawClass());
            return deserializer;
        }

        private static void refuseClass(Class<?> type) {
            if (type == Class.class) {
                throw new Refusal("a java.lang.Class is never read from a cache");
            }
        }
    }
}
