package io.cacheguard.bootstrap;

import static io.cacheguard.bootstrap.Caller.shop;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.application.CacheGuards;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;

final class FailureTest {

    @AutoClose
    private final Node node = Node.start();

    private final Caller api = node.caller();

    @Test
    void aFailingStatementIsUnavailableAndIsNotQuoted() {
        node.context().getBean(JdbcTemplate.class).execute("drop table shop");

        assertThat(List.of(api.get("/shops/1"), api.post("/shops", shop("A")), api.delete("/shops/1")))
                .allSatisfy(
                        reply -> assertThat(reply.expectProblem(503, "database").body())
                                .doesNotContainIgnoringCase("select", "insert", "delete", "table"));
    }

    @Test
    void aReadThatTheGuardGivesUpOnIsUnavailable() {
        node.context().getBean(CacheGuards.class).close();

        api.get("/shops/1").expectProblem(503, "the guard is closed");
    }
}
