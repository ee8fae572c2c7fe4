package io.cacheguard.domain.admin;

/** A key's text, and about how often it is read each second. */
public record HotKey(String key, double perSecond) {}
