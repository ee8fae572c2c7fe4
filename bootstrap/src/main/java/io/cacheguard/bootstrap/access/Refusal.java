package io.cacheguard.bootstrap.access;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.security.authorization.AuthorizationResult;

/** A denial that tells the caller what to do about it. */
record Refusal(HttpStatus status, String detail) implements AuthorizationResult {

    @Override
    public boolean isGranted() {
        return false;
    }

    void send(HttpServletResponse response) throws IOException {
        if (status == HttpStatus.UNAUTHORIZED) {
            response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer realm=\"cacheguard\"");
        }
        response.sendError(status.value(), detail);
    }
}
