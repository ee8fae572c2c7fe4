package io.cacheguard.application.codec;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.JacksonSerializable;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.jsontype.TypeSerializer;

/** One value on its way into JSON. */
final class Writing extends JacksonSerializable.Base {

    /** Following lazy associations without a limit could load a whole database. */
    private static final int MAX_NESTED_LOADS = 3;

    private final Slot root;
    private final Object value;
    private final Subtypes subtypes;
    private final List<Class<?>> listed = new ArrayList<>();
    private final IdentityHashMap<Object, Integer> objects = new IdentityHashMap<>(4);
    private int nestedLoads;

    @SuppressWarnings("NullAway.Init") // Jackson hands both over before anything is written.
    JsonGenerator json;

    @SuppressWarnings("NullAway.Init")
    SerializationContext context;

    Writing(Slot root, Object value, Subtypes subtypes) {
        this.root = root;
        this.value = value;
        this.subtypes = subtypes;
    }

    @Override
    public void serialize(JsonGenerator json, SerializationContext context) {
        this.json = json;
        this.context = context;
        root.write(value, this);
    }

    @Override
    public void serializeWithType(JsonGenerator json, SerializationContext context, TypeSerializer unused) {
        serialize(json, context);
    }

    String tag(Class<?> type) {
        return subtypes.tag(type, listed);
    }

    List<Class<?>> listed() {
        return listed;
    }

    /** Returns the object's number if it has been written before, and otherwise gives it the next one. */
    @Nullable
    Integer numberOf(Object object) {
        return objects.putIfAbsent(object, objects.size());
    }

    /** Runs the writing of a collection that has yet to fetch its elements. */
    void loading(Runnable elements) {
        if (++nestedLoads > MAX_NESTED_LOADS) {
            throw new Refusal("its lazy collections lead to ever more of them; load them first, or return a DTO");
        }
        elements.run();
        nestedLoads--;
    }
}
