package io.cacheguard.bootstrap.problem;

import io.cacheguard.domain.LoadFailedException;
import io.cacheguard.domain.OverloadedException;
import io.cacheguard.domain.WaitAbortedException;
import jakarta.persistence.PersistenceException;
import java.time.Duration;
import org.apache.tomcat.util.http.InvalidParameterException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.DataAccessException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.transaction.TransactionException;
import org.springframework.web.HttpMediaTypeNotSupportedException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.servlet.mvc.method.annotation.ResponseEntityExceptionHandler;
import org.springframework.web.servlet.resource.NoResourceFoundException;

/** Problems for what goes wrong within Spring MVC. What is not handled here reaches {@link ContainerProblems}. */
@RestControllerAdvice
final class HandlerProblems extends ResponseEntityExceptionHandler {

    /** The cause may quote SQL and hosts, so it goes to the log only, as one line, since an outage repeats it. */
    @ExceptionHandler({
        LoadFailedException.class,
        DataAccessException.class,
        TransactionException.class,
        PersistenceException.class
    })
    ResponseEntity<Object> databaseFailed(RuntimeException failure) {
        String cause = NestedExceptionUtils.getMostSpecificCause(failure).toString();
        logger.warn("The database failed a request: " + cause.replaceAll("[\\p{Cc}\\v]+", " "));
        return unavailable("The database is unavailable or could not complete the request");
    }

    /** Not logged: shedding happens in floods, and is the guard doing its job. */
    @ExceptionHandler
    ResponseEntity<Object> shed(OverloadedException failure) {
        return unavailable(failure.getMessage(), failure.retryAfter());
    }

    @ExceptionHandler
    ResponseEntity<Object> waitAborted(WaitAbortedException failure) {
        return unavailable(failure.getMessage());
    }

    @ExceptionHandler
    ResponseEntity<Object> malformedQuery(InvalidParameterException failure) {
        return problem(
                HttpStatus.BAD_REQUEST,
                HttpHeaders.EMPTY,
                "The query string is not validly percent-encoded, or has too many parameters");
    }

    @Override
    protected ResponseEntity<Object> handleHttpMessageNotReadable(
            HttpMessageNotReadableException failure, HttpHeaders headers, HttpStatusCode status, WebRequest request) {
        return problem(status, headers, UnreadableJson.explain(failure.getCause()));
    }

    @Override
    protected ResponseEntity<Object> handleHttpMediaTypeNotSupported(
            HttpMediaTypeNotSupportedException failure,
            HttpHeaders headers,
            HttpStatusCode status,
            WebRequest request) {
        return problem(status, headers, "Send the body as JSON, with the header 'Content-Type: application/json'");
    }

    @Override
    protected ResponseEntity<Object> handleNoResourceFoundException(
            NoResourceFoundException failure, HttpHeaders headers, HttpStatusCode status, WebRequest request) {
        return problem(status, headers, "There is nothing at this path; /swagger-ui.html describes the API");
    }

    /** Fixes the content type, so that a problem is JSON whatever the request accepts. */
    @Override
    protected ResponseEntity<Object> createResponseEntity(
            @Nullable Object body, HttpHeaders headers, HttpStatusCode status, WebRequest request) {
        return response(status, headers).body(body);
    }

    private static ResponseEntity<Object> unavailable(@Nullable String detail) {
        return unavailable(detail, Duration.ofSeconds(1));
    }

    private static ResponseEntity<Object> unavailable(@Nullable String detail, Duration retryAfter) {
        long secondsRoundedUp = retryAfter.plusSeconds(1).minusNanos(1).toSeconds();
        HttpHeaders headers = new HttpHeaders();
        headers.set(HttpHeaders.RETRY_AFTER, Long.toString(secondsRoundedUp));
        return problem(HttpStatus.SERVICE_UNAVAILABLE, headers, detail);
    }

    private static ResponseEntity<Object> problem(HttpStatusCode status, HttpHeaders headers, @Nullable String detail) {
        return response(status, headers).body(ProblemDetail.forStatusAndDetail(status, detail));
    }

    private static ResponseEntity.BodyBuilder response(HttpStatusCode status, HttpHeaders headers) {
        return ResponseEntity.status(status).headers(headers).contentType(MediaType.APPLICATION_PROBLEM_JSON);
    }
}
