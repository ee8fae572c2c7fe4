package io.cacheguard.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.http.HttpRequest.BodyPublishers;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ApplicationListener;
import org.springframework.web.context.support.ServletRequestHandledEvent;

final class ReadShortcutTest {

    @AutoClose
    private static final Node NODE = Node.start();

    private final Caller plain = NODE.caller();
    private final Caller negotiating = plain.with("Accept", "application/json, text/plain");

    @Test
    void onlyAReadThatNeedsNegotiatingGoesThroughSpringMvc() {
        List<String> dispatched = new CopyOnWriteArrayList<>();
        NODE.context().addApplicationListener(new ApplicationListener<ServletRequestHandledEvent>() {
            @Override
            public void onApplicationEvent(ServletRequestHandledEvent event) {
                dispatched.add(event.getRequestUrl());
            }
        });

        plain.get("/shops/2").expect(200);
        plain.with("Accept", "application/json").get("/shops/3").expect(200);
        negotiating.get("/shops/4").expect(200);

        await().until(() -> dispatched.contains("/shops/4"));
        assertThat(dispatched).doesNotContain("/shops/2", "/shops/3");
    }

    @ParameterizedTest
    @CsvSource({"/shops/1, 200", "/shops/001?unused=1, 200", "/shops/999, 404", "/shops/99999999999999999999, 400"})
    void bothWaysGiveTheSameReply(String path, int status) {
        // Whether a read is a near hit depends on the reads before it.
        await().untilAsserted(() -> assertThat(shown(plain.get(path).expect(status)))
                .isEqualTo(shown(negotiating.get(path).expect(status))));
    }

    @Test
    void headHasTheHeadersAlone() {
        Reply head = plain.send("HEAD", "/shops/1", BodyPublishers.noBody()).expect(200);

        assertThat(head.body()).isEmpty();
        assertThat(head.header("Content-Length"))
                .isEqualTo(plain.get("/shops/1").header("Content-Length"));
    }

    @Test
    void theFirewallStillJudgesAnOddPath() {
        plain.raw("GET /elsewhere/../shops/1", "Host: localhost").expect(400);
    }

    private static List<Object> shown(Reply reply) {
        return List.of(
                reply.body(),
                Stream.of("Content-Type", "Content-Length", "Cache-Status")
                        .map(reply.headers()::allValues)
                        .toList());
    }
}
