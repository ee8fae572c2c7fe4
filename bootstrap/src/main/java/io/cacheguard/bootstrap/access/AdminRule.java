package io.cacheguard.bootstrap.access;

import jakarta.servlet.http.HttpServletRequest;
import java.util.Optional;

/** Decides on writes and admin calls. */
interface AdminRule {

    /** Returns why the request is refused, or nothing if it may go on. */
    Optional<Refusal> check(HttpServletRequest request);

    static boolean isWrite(HttpServletRequest request) {
        return switch (request.getMethod()) {
            case "GET", "HEAD", "OPTIONS" -> false;
            default -> true;
        };
    }
}
