package io.cacheguard.testkit.contract;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletionStage;

/** What the contracts share. */
final class Contracts {

    /** Texts that a careless encoding confuses with each other, or that a backend reads as structure. */
    static final List<String> AWKWARD_TEXTS = List.of(
            "x",
            "X",
            "x/0",
            "x:0",
            "x%2F0",
            "/",
            ".",
            "..",
            "",
            " ",
            "\0",
            "a\r\nb",
            "\uD83D\uDE00",
            "\uD83D",
            "\uDE00",
            "?",
            "缓存",
            "{a}",
            "%7Ba%7D",
            "{}",
            "a{b",
            "a}b",
            "}",
            "x}:ticket",
            "x:ticket",
            "*",
            "k".repeat(10_000),
            "k".repeat(10_000) + "!");

    private Contracts() {}

    static <T> T done(CompletionStage<T> stage) {
        return stage.toCompletableFuture().orTimeout(20, SECONDS).join();
    }

    static String freshNamespace() {
        return "test-" + UUID.randomUUID();
    }
}
