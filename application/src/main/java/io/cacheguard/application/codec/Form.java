package io.cacheguard.application.codec;

/** How the values of exactly one class look as bytes. Nulls and subclasses are a {@link Slot}'s business. */
interface Form {

    void write(Object value, Writing out);

    Object read(Reading in);
}
