package io.cacheguard.application.codec;

import com.google.common.primitives.Primitives;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.type.ResolvedRecursiveType;
import tools.jackson.databind.type.TypeFactory;

/** Chooses the form of each class that one codec meets, and works out the generic types of what it holds. */
final class Forms {

    private final Json json;
    private final TypeFactory types;
    private final Subtypes subtypes;
    private final Map<JavaType, Slot> slots = new ConcurrentHashMap<>();

    Forms(Json json, Subtypes subtypes) {
        this.json = json;
        this.types = json.types();
        this.subtypes = subtypes;
    }

    Slot slot(JavaType declared) {
        JavaType type = declared instanceof ResolvedRecursiveType self ? self.getSelfReferencedType() : declared;
        return slots.computeIfAbsent(type, _ -> new Slot(type, this, subtypes));
    }

    Slot slot(JavaType owner, Field field) {
        JavaType type = types.resolveMemberType(
                field.getGenericType(),
                owner.findSuperType(field.getDeclaringClass()).getBindings());
        // A wildcard in the owner's type can say less than the field's own bound does.
        return slot(type.isTypeOrSubTypeOf(field.getType()) ? type : types.constructType(field.getType()));
    }

    /** Tells whether the type is left to Jackson: a module's, or a class of the JDK that no form is written for. */
    boolean isOpaque(JavaType type) {
        Class<?> raw = Primitives.wrap(type.getRawClass());
        if (raw.isArray() || JdkValues.isNamed(raw) || Containers.isContainer(raw)) {
            return false;
        }
        return json.hasModuleFor(type) || (Fields.ofJdk(raw) && !Modifier.isAbstract(raw.getModifiers()));
    }

    /** Returns the form of a class that stands where a type is declared. */
    Form of(JavaType declared, Class<?> kind) {
        JavaType type = specialized(declared, kind);
        if (kind == Class.class) {
            throw new Refusal("a java.lang.Class is never read from a cache");
        } else if (kind.isArray() && kind != byte[].class) {
            return Containers.array(kind.getComponentType(), slot(type.getContentType()));
        } else if (kind == Optional.class) {
            return Containers.optional(slot(type.containedTypeOrUnknown(0)));
        } else if (kind == Map.Entry.class) {
            return Containers.entry(slot(type.containedTypeOrUnknown(0)), slot(type.containedTypeOrUnknown(1)));
        } else if (Containers.isContainer(kind)) {
            return container(type);
        } else if (kind == Object.class || !(Fields.ofJdk(kind) || kind.isEnum() || isOpaque(type))) {
            return kind.isRecord() ? new RecordForm(type, this) : new ObjectForm(type, this, null);
        } else if (JdkValues.isNamed(kind) || kind.isArray() || kind.isEnum() || isOpaque(type)) {
            return ScalarForm.of(kind).orElseGet(() -> json.form(type));
        }
        throw Refusal.malformed();
    }

    private Form container(JavaType type) {
        Class<?> kind = type.getRawClass();
        Containers.Contents contents = type.isMapLikeType()
                ? new Containers.Entries(slot(type.getKeyType()), slot(type.getContentType()))
                : new Containers.Elements(slot(type.getContentType()));
        if (Containers.isPlain(kind)) {
            return Containers.plain(type, contents);
        }
        return kind.isRecord()
                ? new RecordForm(type, this)
                : new ObjectForm(type, this, Containers.inheritsContents(kind) ? contents : null);
    }

    private JavaType specialized(JavaType declared, Class<?> kind) {
        if (declared.hasRawClass(kind) || declared.isPrimitive()) {
            return declared;
        }
        try {
            return kind.isArray() ? types.constructType(kind) : types.constructSpecializedType(declared, kind);
        } catch (IllegalArgumentException fixesOtherArguments) {
            return types.constructType(kind);
        }
    }
}
