package io.cacheguard.domain.store;

import org.jspecify.annotations.Nullable;

/**
 * What a key holds.
 *
 * @param note what the last fill or put stored beside its bytes. Another program may have replaced the bytes since, so the note
 *     has to say which bytes it is about. Null if there is none.
 * @param doubtful whether the bytes that the note is about may be older than a write: their put overlapped another, or they
 *     were stored on another server, or on this one before a restart
 * @param provisional whether a transaction has stored those bytes, and has not yet said that it has committed
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
public record SharedValue(byte[] bytes, byte @Nullable [] note, boolean doubtful, boolean provisional) {}
