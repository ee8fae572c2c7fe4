package io.cacheguard.bootstrap.access;

import jakarta.servlet.http.HttpServletRequest;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;

/**
 * The rule while no token is set, when only this machine can connect: its programs may do anything, but a browser may
 * not act for another site. It rests on headers that a page cannot forge and that other clients need not send.
 */
final class LocalCallers implements AdminRule {

    /** Matched as text: a name that merely resolves to loopback is what DNS rebinding uses. */
    private static final Pattern LOOPBACK_HOST =
            Pattern.compile("(localhost\\.?|127(\\.\\d{1,3}){3}|\\[(::|(0:){7})1])(:\\d+)?", Pattern.CASE_INSENSITIVE);

    @Override
    public Optional<Refusal> check(HttpServletRequest request) {
        String host = request.getHeader(HttpHeaders.HOST);
        if (host != null && !LOOPBACK_HOST.matcher(host).matches()) {
            return refuse("Writes and admin calls must name localhost, 127.0.0.1 or [::1] in the Host header; "
                    + "to use another name, set " + AdminToken.SETTING);
        }
        if (AdminRule.isWrite(request) && comesFromAnotherSite(request, host)) {
            return refuse("A web page from another origin may not change anything here");
        }
        return Optional.empty();
    }

    private static boolean comesFromAnotherSite(HttpServletRequest request, @Nullable String host) {
        String site = request.getHeader("Sec-Fetch-Site");
        String origin = request.getHeader(HttpHeaders.ORIGIN);
        return (site != null && !site.equals("same-origin") && !site.equals("none"))
                || (origin != null && !origin.equalsIgnoreCase(request.getScheme() + "://" + host));
    }

    private static Optional<Refusal> refuse(String detail) {
        return Optional.of(new Refusal(HttpStatus.FORBIDDEN, detail));
    }
}
