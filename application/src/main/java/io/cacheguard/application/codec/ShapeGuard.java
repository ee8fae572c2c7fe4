package io.cacheguard.application.codec;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DatabindContext;
import tools.jackson.databind.DefaultTyping;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.KeyDeserializer;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.PolymorphicTypeValidator;
import tools.jackson.databind.jsontype.impl.DefaultTypeResolverBuilder;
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
                .setDefaultTyping(new SealedTyping(subtypes))
                .addModule(new SimpleModule("shape-guard")
                        .setSerializerModifier(new KnownBeans(shape))
                        .setDeserializerModifier(new NoClassValues()));
    }

    /** Writes the class beside each value whose declared type is sealed. */
    private static final class SealedTyping extends DefaultTypeResolverBuilder {

        SealedTyping(PolymorphicTypeValidator subtypes) {
            super(subtypes, DefaultTyping.NON_FINAL, JsonTypeInfo.As.WRAPPER_ARRAY);
        }

        @Override
        public boolean useForType(JavaType type) {
            Class<?> declared = type.getRawClass();
            return declared.isSealed() && !declared.isEnum() && !Fields.ofJdk(declared);
        }
    }

    /** Decides by name, before the class is even loaded. */
    private static final class KnownSubtypes extends PolymorphicTypeValidator.Base {

        private final TypeShape shape;

        KnownSubtypes(TypeShape shape) {
            this.shape = shape;
        }

        @Override
        public Validity validateSubClassName(DatabindContext context, JavaType declared, String className) {
            return shape.contains(className) ? Validity.ALLOWED : Validity.DENIED;
        }
    }

    /** Stops at an unknown class, such as a Hibernate proxy, before following its fields into a whole session. */
    private static final class KnownBeans extends ValueSerializerModifier {

        private final TypeShape shape;

        KnownBeans(TypeShape shape) {
            this.shape = shape;
        }

        @Override
        public List<BeanPropertyWriter> changeProperties(
                SerializationConfig config, BeanDescription.Supplier bean, List<BeanPropertyWriter> properties) {
            Class<?> type = bean.getBeanClass();
            checkArgument(
                    type == Object.class || shape.contains(type.getName()),
                    "%s is not part of the declared type; only sealed and @JsonSubTypes hierarchies may have subclasses, and proxies are never cached",
                    type.getName());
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
            checkArgument(type != Class.class, "a java.lang.Class is never read from a cache");
        }
    }
}
