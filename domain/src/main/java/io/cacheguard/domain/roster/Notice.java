package io.cacheguard.domain.roster;

import java.util.List;

/**
 * What a writer has to tell all nodes.
 *
 * @param keys the hashes of the keys that were written; none if the cache is cleared
 */
public record Notice(String cache, List<Long> keys) {

    public boolean clears() {
        return keys.isEmpty();
    }
}
