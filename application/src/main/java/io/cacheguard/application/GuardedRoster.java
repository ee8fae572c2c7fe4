package io.cacheguard.application;

import io.cacheguard.domain.roster.Announced;
import io.cacheguard.domain.roster.Invalidator;
import io.cacheguard.domain.roster.Marking;
import io.cacheguard.domain.roster.Notice;
import io.cacheguard.domain.roster.Position;
import io.cacheguard.domain.roster.Renewal;
import io.cacheguard.domain.roster.Roster;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** A roster behind the store's timeout. Writes are always tried, since other nodes may be relying on them. */
record GuardedRoster(Roster roster, Breaker breaker) implements Roster {

    @Override
    public String node() {
        return roster.node();
    }

    @Override
    public CompletionStage<Renewal> renew(Duration lease, Position applied) {
        return breaker.probe(() -> roster.renew(lease, applied));
    }

    @Override
    public CompletionStage<Void> leave() {
        return breaker.insist(roster::leave);
    }

    @Override
    public CompletionStage<List<Marking>> mark(List<Long> keys) {
        return breaker.insist(() -> roster.mark(keys));
    }

    @Override
    public CompletionStage<List<Long>> readMarks(List<Long> keys) {
        return breaker.call(() -> roster.readMarks(keys));
    }

    @Override
    public CompletionStage<List<Announced>> announce(List<Notice> notices) {
        return breaker.insist(() -> roster.announce(notices));
    }

    @Override
    public void acknowledge(String writer, Position applied) {
        roster.acknowledge(writer, applied);
    }

    @Override
    public Optional<Invalidator> invalidator() {
        return roster.invalidator()
                .map(atOnce -> (keys, notice) -> breaker.insist(() -> atOnce.invalidate(keys, notice)));
    }
}
