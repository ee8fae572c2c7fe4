package io.cacheguard.application.codec;

/** How the values of exactly one class look in JSON. Nulls and subclasses are a {@link Slot}'s business. */
interface Form {

    void write(Object value, Writing out);

    /** Reads from the value's first token, where the parser stands, to its last. */
    Object read(Reading in);
}
