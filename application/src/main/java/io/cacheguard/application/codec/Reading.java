package io.cacheguard.application.codec;

import java.util.ArrayList;
import java.util.List;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;

/** One value on its way out of JSON. */
final class Reading {

    final JsonParser json;

    /** The objects so far, by the numbers that later references give. */
    final List<Object> objects = new ArrayList<>();

    private final Subtypes subtypes;
    private final List<Class<?>> listed;

    Reading(JsonParser json, Subtypes subtypes, List<Class<?>> listed) {
        this.json = json;
        this.subtypes = subtypes;
        this.listed = listed;
    }

    DeserializationContext context() {
        return (DeserializationContext) json.objectReadContext();
    }

    Class<?> tagged(String tag) {
        return subtypes.tagged(tag, listed);
    }

    void expect(JsonToken token) {
        if (!json.hasToken(token)) {
            throw Refusal.malformed();
        }
    }

    void expectNext(JsonToken token) {
        json.nextToken();
        expect(token);
    }

    /** Moves to an array's next element, if it has one. */
    boolean nextElement() {
        return json.nextToken() != JsonToken.END_ARRAY;
    }
}
