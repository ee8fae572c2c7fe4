package io.cacheguard.spring;

/**
 * What the name of a property stands for: {@code cacheguard.caches.shops.ttl} has the scope {@code CACHE}, the owner
 * {@code shops} and the setting {@code ttl}.
 *
 * @param owner the name of a cache or a shared limit as it was written, with any brackets; empty in other scopes
 */
record Meaning(Scope scope, String owner, String setting) {

    enum Scope {
        NODE(""),
        DEFAULTS(".defaults"),
        CACHE(".caches"),
        SHARED_LIMIT(".shared-limits");

        private final String section;

        Scope(String section) {
            this.section = section;
        }
    }

    /** Returns the property's name, properly spelt. */
    String property() {
        return "cacheguard" + scope.section + (owner.isEmpty() || bracketed() ? "" : ".") + owner + "." + setting;
    }

    /** Returns the owner's name without brackets. */
    String ownerName() {
        return bracketed() ? owner.substring(1, owner.length() - 1).strip() : owner;
    }

    /** A name in brackets is meant exactly. Any other is meant by its letters and digits, as a variable has to be. */
    boolean belongsTo(String name) {
        return ownerName().equals(name)
                || (!bracketed()
                        && !Written.letters(owner).isEmpty()
                        && Written.letters(owner).equals(Written.letters(name)));
    }

    private boolean bracketed() {
        return owner.startsWith("[") && owner.endsWith("]");
    }
}
