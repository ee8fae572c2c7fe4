package io.cacheguard.bootstrap.drill;

import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.ErrorResponseException;

/** A 503. */
final class DrillFailedException extends ErrorResponseException {
    private static final long serialVersionUID = 1L;

    DrillFailedException(String detail, Exception cause) {
        super(HttpStatus.SERVICE_UNAVAILABLE, cause);
        setDetail(detail);
        getHeaders().set(HttpHeaders.RETRY_AFTER, "1");
    }
}
