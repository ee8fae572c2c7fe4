package io.cacheguard.bootstrap.rest;

import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** Becomes a 400 problem with the given detail. */
final class BadInputException extends ResponseStatusException {

    private static final long serialVersionUID = 1L;

    BadInputException(String detail) {
        super(HttpStatus.BAD_REQUEST, detail);
    }
}
