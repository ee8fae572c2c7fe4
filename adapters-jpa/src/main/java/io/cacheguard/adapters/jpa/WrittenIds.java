package io.cacheguard.adapters.jpa;

import java.util.LinkedHashSet;
import java.util.Set;

/** Some ids of one type of entity, or all of them. Too many become all. */
final class WrittenIds {

    private static final int MAX_IDS = 100_000;

    private final Set<Object> ids = new LinkedHashSet<>();
    private boolean everything;

    void add(Object id) {
        if (!everything && ids.add(id) && ids.size() > MAX_IDS) {
            addEverything();
        }
    }

    void addAll(WrittenIds others) {
        if (others.everything) {
            addEverything();
        }
        others.ids.forEach(this::add);
    }

    void addEverything() {
        everything = true;
        ids.clear();
    }

    boolean contains(Object id) {
        return everything || ids.contains(id);
    }

    boolean isEverything() {
        return everything;
    }

    Set<Object> ids() {
        return ids;
    }
}
