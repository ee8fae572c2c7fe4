package io.cacheguard.adapters.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;

/** A Lua script that gives a list. It is called by its digest, and sent whole when Redis has forgotten it. */
final class Script {

    /** {@code MGET} as a script. Some sharded services split the plain command between their shards, but none can split this. */
    static final Script MGET = load("mget");

    private final byte[] source;
    private final String digest;

    private Script(byte[] source) {
        this.source = source;
        this.digest = sha1(source);
    }

    /** Joins the named files into one script. */
    static Script load(String... names) {
        return new Script(
                Stream.of(names).map(Script::read).collect(Collectors.joining()).getBytes(UTF_8));
    }

    private static String read(String name) {
        try {
            return new ClassPathResource(name + ".lua", Script.class).getContentAsString(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads a result of ones and zeros. */
    static List<Boolean> flags(List<Object> reply) {
        return reply.stream().map(flag -> flag.equals(1L)).toList();
    }

    private static String sha1(byte[] source) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(source));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    byte[] source() {
        return source;
    }

    String digest() {
        return digest;
    }

    Call call() {
        return new Call();
    }

    /** The keys and arguments of one call. */
    final class Call {

        private final List<byte[]> keys = new ArrayList<>();
        private final List<byte[]> args = new ArrayList<>();

        Call key(byte[] key) {
            keys.add(key);
            return this;
        }

        Call arg(byte[] arg) {
            args.add(arg);
            return this;
        }

        Call arg(String arg) {
            return arg(arg.getBytes(UTF_8));
        }

        Call arg(long arg) {
            return arg(Long.toString(arg));
        }

        CompletionStage<List<Object>> sendOn(Link link) {
            return link.eval(Script.this, keys.toArray(byte[][]::new), args.toArray(byte[][]::new));
        }
    }
}
