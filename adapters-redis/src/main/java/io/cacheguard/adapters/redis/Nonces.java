package io.cacheguard.adapters.redis;

import java.math.BigInteger;
import java.security.SecureRandom;
import java.util.concurrent.atomic.AtomicLong;

/** Short texts that no node makes twice. */
final class Nonces {

    private final String node = new BigInteger(80, new SecureRandom()).toString(Character.MAX_RADIX) + '-';
    private final AtomicLong made = new AtomicLong();

    String next() {
        return node + Long.toString(made.incrementAndGet(), Character.MAX_RADIX);
    }
}
