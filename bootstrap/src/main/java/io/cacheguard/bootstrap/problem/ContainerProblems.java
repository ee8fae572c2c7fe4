package io.cacheguard.bootstrap.problem;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Writer;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.core.StandardHost;
import org.apache.catalina.valves.ErrorReportValve;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.tomcat.ConfigurableTomcatWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.util.StringUtils;
import tools.jackson.databind.json.JsonMapper;

/**
 * Problems in place of Tomcat's error pages, on the management port too: for requests that Tomcat or a filter refuses,
 * and for exceptions that nobody handled.
 */
@ManagementContextConfiguration(proxyBeanMethods = false)
final class ContainerProblems implements WebServerFactoryCustomizer<ConfigurableTomcatWebServerFactory> {

    @Override
    public void customize(ConfigurableTomcatWebServerFactory tomcat) {
        tomcat.addContextCustomizers(context -> {
            // The valve that is added last reports first. Naming its class keeps the host from adding a later one.
            StandardHost host = (StandardHost) context.getParent();
            host.getPipeline().addValve(new ProblemValve());
            host.setErrorReportValveClass(ProblemValve.class.getName());
        });
    }

    private record Problem(String title, int status, String detail) {}

    private static final class ProblemValve extends ErrorReportValve {

        @Override
        protected void report(Request request, Response response, @Nullable Throwable failure) {
            HttpStatus status = HttpStatus.resolve(response.getStatus());
            if (status == null || !status.isError() || response.getContentWritten() > 0) {
                return;
            }
            response.setError(); // Actuator sets some statuses without saying that they are errors.
            if (!response.setErrorReported()) {
                return;
            }
            Problem problem = new Problem(status.getReasonPhrase(), status.value(), detail(status, response, failure));
            response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
            response.setCharacterEncoding(UTF_8);
            try {
                Writer body = response.getReporter();
                if (body != null) {
                    body.write(JsonMapper.shared().writeValueAsString(problem));
                    response.finishResponse();
                }
            } catch (IOException | IllegalStateException callerGone) {
                // Nobody is left to tell.
            }
        }

        private static String detail(HttpStatus status, Response response, @Nullable Throwable failure) {
            if (status == HttpStatus.INTERNAL_SERVER_ERROR) {
                return "The service failed unexpectedly; its log has the cause";
            }
            String message = failure == null ? response.getMessage() : failure.getMessage();
            return StringUtils.hasText(message) ? StringUtils.truncate(message, 300) : status.getReasonPhrase();
        }
    }
}
