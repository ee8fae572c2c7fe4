package io.cacheguard.spring.operations;

import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.CacheGuardException;
import io.cacheguard.domain.admin.CacheAdmin;
import io.cacheguard.spring.CacheVerdicts;
import java.io.Serial;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.util.MimeType;

/** Shows and changes the caches. The path names only the action, since a cache's name and a key may hold any character. */
@WebEndpoint(id = "cacheguard")
final class CacheGuardEndpoint {
    private static final MimeType PROBLEM = new MimeType("application", "problem+json");

    private final CacheGuards guards;
    private final Statistics statistics;
    private final BackendNames names;
    private final CacheVerdicts verdicts;

    CacheGuardEndpoint(CacheGuards guards, Statistics statistics, BackendNames names, CacheVerdicts verdicts) {
        this.guards = guards;
        this.statistics = statistics;
        this.names = names;
        this.verdicts = verdicts;
    }

    @ReadOperation
    public Overview overview() {
        return Overview.of(guards, statistics, names, verdicts.list());
    }

    @ReadOperation
    public WebEndpointResponse<?> inspect(@Selector String action, @Nullable String cache, @Nullable String key) {
        return explainingFailures(() -> {
            if (!action.equalsIgnoreCase("entry")) {
                throw new NotFoundException(
                        "Only 'entry' can be read, not '%s'; changes take a POST".formatted(action));
            }
            return new WebEndpointResponse<>(EntriesView.of(named(cache), required("key", key)));
        });
    }

    @WriteOperation
    public WebEndpointResponse<?> change(
            @Selector String action,
            @Nullable String cache,
            @Nullable String key,
            @Nullable String audit,
            @Nullable String bypass,
            @Nullable String concurrentLoads) {
        return explainingFailures(() -> switch (action.toLowerCase(Locale.ROOT)) {
            case "invalidate" -> done(() -> named(cache).invalidate(required("key", key)));
            case "warm" -> warm(named(cache), required("key", key));
            case "clear" -> done(whole(cache, key)::clear);
            case "rebuild-filter" -> done(whole(cache, key)::rebuildFilter);
            case "switches" -> set(whole(cache, key), new TypedSwitches(audit, bypass, concurrentLoads));
            default ->
                throw new NotFoundException(
                        "There is no action '%s', only invalidate, warm, clear, rebuild-filter and switches"
                                .formatted(action));
        });
    }

    private static WebEndpointResponse<?> warm(CacheAdmin cache, String key) {
        cache.warm(key);
        return new WebEndpointResponse<>(EntriesView.of(cache, key));
    }

    private static WebEndpointResponse<?> set(CacheAdmin cache, TypedSwitches switches) {
        cache.change(switches.asChange());
        return new WebEndpointResponse<>(SwitchesView.of(cache.status()));
    }

    private static WebEndpointResponse<?> done(Runnable change) {
        change.run();
        return new WebEndpointResponse<>(WebEndpointResponse.STATUS_NO_CONTENT);
    }

    /** Whoever gives a key does not mean to clear every key. */
    private CacheAdmin whole(@Nullable String cache, @Nullable String key) {
        if (key != null) {
            throw new IllegalArgumentException("This action is for the whole cache, and takes no key");
        }
        return named(cache);
    }

    /** Letter case matters only between caches whose names differ in nothing else. */
    private CacheAdmin named(@Nullable String typed) {
        String name = required("cache", typed).strip();
        List<CacheAdmin> alike = guards.caches().stream()
                .filter(cache -> cache.name().equalsIgnoreCase(name))
                .toList();
        return alike.stream()
                .filter(cache -> alike.size() == 1 || cache.name().equals(name))
                .findAny()
                .orElseThrow(() -> new NotFoundException("This node has no cache named '%s'".formatted(name)));
    }

    private static String required(String parameter, @Nullable String value) {
        if (value == null) {
            throw new IllegalArgumentException("The parameter '%s' is missing".formatted(parameter));
        }
        return value;
    }

    /** The reason goes in the body, since Boot's error page would leave it out. */
    private static WebEndpointResponse<?> explainingFailures(Supplier<WebEndpointResponse<?>> operation) {
        try {
            return operation.get();
        } catch (NotFoundException e) {
            return problem(WebEndpointResponse.STATUS_NOT_FOUND, "Not Found", e);
        } catch (IllegalArgumentException e) {
            return problem(WebEndpointResponse.STATUS_BAD_REQUEST, "Bad Request", e);
        } catch (CacheGuardException e) {
            return problem(WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE, "Service Unavailable", e);
        }
    }

    private static WebEndpointResponse<?> problem(int status, String title, RuntimeException failure) {
        return new WebEndpointResponse<>(new Problem(title, status, failure.getMessage()), status, PROBLEM);
    }

    record Problem(String title, int status, @Nullable String detail) {}

    private static final class NotFoundException extends RuntimeException {
        @Serial
        private static final long serialVersionUID = 1L;

        NotFoundException(String message) {
            super(message);
        }
    }
}
