package io.cacheguard.application;

import io.cacheguard.domain.Source;
import io.cacheguard.domain.store.SharedValue;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The bytes that a read of a {@link SharedCache} was answered with. */
public final class SharedHit {

    /** What a near copy decodes to, if callers may share that; null if they may not. */
    private record Decoded(
            @Nullable Object decoder, @Nullable Object shared) {}

    final SharedValue value;
    final @Nullable SharedNote note;
    final Source source;
    private final boolean declaredImmutable;
    private volatile @Nullable Decoded decoded;

    SharedHit(SharedValue value, Source source, boolean declaredImmutable) {
        this.value = value;
        this.note = SharedNote.of(value);
        this.source = source;
        this.declaredImmutable = declaredImmutable;
    }

    /** Returns a hit for bytes that the caller has made itself. */
    public static SharedHit of(byte[] bytes) {
        return of(bytes, Source.ORIGIN);
    }

    static SharedHit of(byte[] bytes, Source source) {
        return new SharedHit(new SharedValue(bytes, null, false, false), source, false);
    }

    boolean is(SharedValue other) {
        return Arrays.equals(bytes(), other.bytes())
                && Arrays.equals(value.note(), other.note())
                && value.doubtful() == other.doubtful()
                && value.provisional() == other.provisional();
    }

    /** Returns the bytes, which must not be changed. */
    public byte[] bytes() {
        return value.bytes();
    }

    /** Decodes the bytes. A near copy of a value that nobody can change is decoded only once. */
    public <D> @Nullable Object decode(D decoder, BiFunction<D, ByteBuffer, @Nullable Object> decoding) {
        Decoded known = decoded;
        if (known != null && known.shared() != null && Objects.equals(known.decoder(), decoder)) {
            return known.shared();
        }
        Object result = decoding.apply(decoder, ByteBuffer.wrap(bytes()));
        if (known == null && source == Source.NEAR && result != null) {
            decoded = new Decoded(decoder, declaredImmutable || Immutability.ofValue(result) ? result : null);
        }
        return result;
    }
}
