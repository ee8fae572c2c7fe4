package io.cacheguard.bootstrap.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheguard.bootstrap.startup.BadSettingException;
import jakarta.servlet.http.HttpServletRequest;
import java.security.MessageDigest;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.core.env.Environment;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.util.StringUtils;

/** The rule once a token is set: a request must bear it. No browser adds it unasked, so other sites are out too. */
final class AdminToken implements AdminRule {

    static final String SETTING = "cacheguard.admin-token";

    private static final String SCHEME = "Bearer ";
    private static final Pattern FITS_A_HEADER = Pattern.compile("\\p{Print}+");

    private final byte[] token;

    private AdminToken(String token) {
        this.token = token.getBytes(UTF_8);
    }

    /** Returns the configured token, or nothing if the setting is missing or blank. */
    static Optional<AdminToken> of(Environment settings) {
        String token = settings.getProperty(SETTING, "").strip();
        if (token.isEmpty()) {
            return Optional.empty();
        }
        if (!FITS_A_HEADER.matcher(token).matches()) {
            throw new BadSettingException(
                    SETTING + " holds characters that an HTTP header cannot carry.", "Use printable ASCII only.");
        }
        return Optional.of(new AdminToken(token));
    }

    @Override
    public Optional<Refusal> check(HttpServletRequest request) {
        String header = request.getHeader(HttpHeaders.AUTHORIZATION);
        if (header == null || !StringUtils.startsWithIgnoreCase(header, SCHEME)) {
            return refuse("Writes and admin calls need the admin token, as the header 'Authorization: Bearer <token>'");
        }
        // The time that isEqual takes depends on the length of its first argument alone.
        byte[] offered = header.substring(SCHEME.length()).strip().getBytes(UTF_8);
        return MessageDigest.isEqual(offered, token) ? Optional.empty() : refuse("The admin token is wrong");
    }

    private static Optional<Refusal> refuse(String detail) {
        return Optional.of(new Refusal(HttpStatus.UNAUTHORIZED, detail));
    }
}
