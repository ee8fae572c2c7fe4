package io.cacheguard.bootstrap.rest;

import org.springframework.http.HttpStatus;
import org.springframework.web.ErrorResponseException;

/** A 404. It has no stack trace, since a flood of absent ids must stay cheap. */
final class NoSuchShopException extends ErrorResponseException {

    private static final long serialVersionUID = 1L;

    NoSuchShopException(long id) {
        super(HttpStatus.NOT_FOUND);
        setDetail("There is no shop with id " + id);
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}
