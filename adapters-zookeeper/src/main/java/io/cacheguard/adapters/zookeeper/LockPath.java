package io.cacheguard.adapters.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/**
 * Where the contenders for one name line up: {@code /cacheguard/<namespace>:locks/<bucket>/<hash>-<owner>_<sequence>}.
 *
 * <p>Names share 256 buckets, because a parent per name would pile up faster than ZooKeeper sweeps empty ones. Within a
 * bucket, only nodes with the same hash contend.
 */
record LockPath(String bucket, String hash) {

    private static final int HASH_BYTES = 16;

    /** The parent of every application's locks. */
    static final String SHARED = "/cacheguard";

    static String root(String namespace) {
        return SHARED + "/" + URLEncoder.encode(namespace, UTF_8) + ":locks";
    }

    static LockPath of(String root, String name) {
        // Code units, since every charset turns all lone surrogates into the same bytes.
        ByteBuffer units = ByteBuffer.allocate(name.length() * Character.BYTES);
        units.asCharBuffer().put(name);
        String hash = HexFormat.of().formatHex(sha256().digest(units.array()), 0, HASH_BYTES);
        return new LockPath(root + "/" + hash.substring(0, 2), hash);
    }

    /** Returns the path of the owner's node, but for the sequence number that ZooKeeper appends. */
    String prefix(String owner) {
        return bucket + "/" + hash + "-" + owner + "_";
    }

    /** Returns the path of the node that is first in line for this name, among the bucket's children. */
    Optional<String> first(List<String> children) {
        return children.stream()
                .filter(child -> child.startsWith(hash))
                .min(Comparator.comparingInt(LockPath::sequence).thenComparing(Comparator.naturalOrder()))
                .map(child -> bucket + "/" + child);
    }

    /** Returns the path of the owner's node, among the bucket's children. */
    Optional<String> find(String owner, List<String> children) {
        return children.stream()
                .map(child -> bucket + "/" + child)
                .filter(path -> path.startsWith(prefix(owner)))
                .findAny();
    }

    private static int sequence(String child) {
        return Integer.parseInt(child.substring(child.lastIndexOf('_') + 1));
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }
}
