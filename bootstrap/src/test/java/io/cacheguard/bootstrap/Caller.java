package io.cacheguard.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** An HTTP client of a service on a loopback port. */
record Caller(int port, Map<String, String> headers) {

    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final Pattern HEADER = Pattern.compile("(?m)^([\\w-]+): (.*)$");

    Caller(int port) {
        this(port, Map.of());
    }

    static String shop(String name) {
        return "{\"name\": \"%s\", \"address\": \"1 Main Street\", \"avgPrice\": 80, \"score\": 4.5}".formatted(name);
    }

    Caller with(String header, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(header, value);
        return new Caller(port, more);
    }

    Reply get(String path) {
        return send("GET", path, BodyPublishers.noBody());
    }

    Reply post(String path, String json) {
        return send("POST", path, BodyPublishers.ofString(json));
    }

    Reply put(String path, String json) {
        return send("PUT", path, BodyPublishers.ofString(json));
    }

    Reply delete(String path) {
        return send("DELETE", path, BodyPublishers.noBody());
    }

    /** Creates a shop and returns its path. */
    String create(String name) {
        return post("/shops", shop(name)).expect(201).header("Location");
    }

    String nameAt(String path) {
        return get(path).expect(200).json().required("name").stringValue();
    }

    Reply send(String method, String path, BodyPublisher body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(PATIENCE)
                .header("Content-Type", "application/json")
                .method(method, body);
        headers.forEach(request::setHeader);
        try {
            HttpResponse<String> response = HTTP.send(request.build(), BodyHandlers.ofString());
            return new Reply(response.statusCode(), response.headers(), response.body());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    /**
     * Sends what the JDK's client refuses to: a Host header of the test's choice, or a malformed target. It speaks
     * HTTP/1.0, whose replies come in one piece.
     */
    Reply raw(String methodAndTarget, String... headerLines) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout((int) PATIENCE.toMillis());
            String request = "%s HTTP/1.0\r\n%s\r\n\r\n".formatted(methodAndTarget, String.join("\r\n", headerLines));
            socket.getOutputStream().write(request.getBytes(UTF_8));
            String[] reply = new String(socket.getInputStream().readAllBytes(), UTF_8).split("\r\n\r\n", 2);
            Map<String, List<String>> found = new HashMap<>();
            HEADER.matcher(reply[0]).results().forEach(line -> found.put(line.group(1), List.of(line.group(2))));
            int status = Integer.parseInt(reply[0].substring("HTTP/1.1 ".length(), "HTTP/1.1 200".length()));
            return new Reply(status, HttpHeaders.of(found, (name, value) -> true), reply[1]);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
