package io.cacheguard.adapters.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheguard.domain.CacheKey;
import java.util.HexFormat;

/**
 * The names of everything in Redis. On a Cluster, the braces put an entry and its ticket in one slot, and spread a
 * cache's entries over all.
 *
 * <pre>
 * cacheguard:my-app:{shops:42}          the entry
 * cacheguard:my-app:{shops:42}:ticket   its ticket
 * cacheguard:my-app:lock:NAME           a lock
 * cacheguard:my-app:roster              the roster
 * cacheguard:my-app:0:signals           the channels, which name the database since Redis shares them between all
 * cacheguard:my-app:0:announcements
 * cacheguard:my-app:0:acknowledgements:ADDRESS
 * </pre>
 */
final class KeyLayout {

    private final String prefix;
    private final int database;
    private final boolean cluster;

    KeyLayout(String namespace, int database, boolean cluster) {
        this.prefix = "cacheguard:" + escape(namespace, true) + ':';
        this.database = database;
        this.cluster = cluster;
    }

    byte[] entry(CacheKey key) {
        return tagged(key, "}");
    }

    byte[] ticket(CacheKey key) {
        return tagged(key, "}:ticket");
    }

    byte[] lock(String name) {
        return (prefix + "lock:" + escape(name, false)).getBytes(UTF_8);
    }

    byte[] roster() {
        return (prefix + "roster").getBytes(UTF_8);
    }

    /** Returns two keys that are never written. */
    byte[][] keysInTwoSlots() {
        return new byte[][] {unused("a"), unused("b")};
    }

    /** Returns a key that is never written, in the slot of a tag that has no colon. */
    byte[] unused(String tag) {
        return (prefix + '{' + tag + '}').getBytes(UTF_8);
    }

    String signals() {
        return prefix + database + ":signals";
    }

    String announcements() {
        return prefix + database + ":announcements";
    }

    /** A Cluster client publishes through the shard of the channel's name, and only the roster's has to be up. */
    String acknowledgements(String address) {
        return prefix + database + ":acknowledgements:" + address + (cluster ? '{' + prefix + "roster}" : "");
    }

    private byte[] tagged(CacheKey key, String end) {
        return (prefix + '{' + escape(key.cache(), true) + ':' + escape(key.text(), false) + end).getBytes(UTF_8);
    }

    /** Surrogates are escaped because UTF-8 turns every unpaired one into the same question mark. */
    private static String escape(String text, boolean colons) {
        StringBuilder escaped = null;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '%' || c == '{' || c == '}' || (colons && c == ':') || c < ' ' || Character.isSurrogate(c)) {
                escaped = escaped != null ? escaped : new StringBuilder().append(text, 0, i);
                escaped.append('%').append(HexFormat.of().toHexDigits(c));
            } else if (escaped != null) {
                escaped.append(c);
            }
        }
        return escaped != null ? escaped.toString() : text;
    }
}
