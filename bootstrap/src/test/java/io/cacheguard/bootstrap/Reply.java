package io.cacheguard.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpHeaders;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What the service answered. */
record Reply(int status, HttpHeaders headers, String body) {

    JsonNode json() {
        return JsonMapper.shared().readTree(body);
    }

    String header(String name) {
        return headers.firstValue(name).orElse("");
    }

    long id() {
        return json().required("id").longValue();
    }

    Reply expect(int expected) {
        assertThat(status).as("status of %s", body).isEqualTo(expected);
        return this;
    }

    /** Asserts an RFC 9457 problem whose detail has the words, and that gives away nothing of the code. */
    Reply expectProblem(int expected, String words) {
        expect(expected);
        assertThat(header("Content-Type")).startsWith("application/problem+json");
        assertThat(json().required("status").intValue()).isEqualTo(expected);
        assertThat(json().required("title").stringValue()).isNotBlank();
        assertThat(json().required("detail").stringValue())
                .contains(words)
                .doesNotContain("java.", "io.cacheguard", "Exception", "`");
        return this;
    }
}
