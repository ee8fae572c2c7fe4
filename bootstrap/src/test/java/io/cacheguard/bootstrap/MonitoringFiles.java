package io.cacheguard.bootstrap;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The queries of the dashboard and the alert rules in {@code monitoring/}. */
final class MonitoringFiles {
    private static final Path FOLDER = Path.of("..", "monitoring");
    private static final Pattern SHOWN = Pattern.compile("\\{\\{ *(?:\\$labels\\.)?(\\w+) *}}");
    private static final Pattern VARIABLE = Pattern.compile("label_values\\((.+), (\\w+)\\)");

    /** A query, and the labels of its result that a legend, a message or a variable takes. */
    record Query(String text, List<String> labelsShown) {}

    private MonitoringFiles() {}

    static Stream<Query> alerts() throws IOException {
        Object rules = new Yaml().load(Files.readString(FOLDER.resolve("alerts.yml")));
        return expressions(JsonMapper.shared().valueToTree(rules));
    }

    static Stream<Query> dashboard() throws IOException {
        JsonNode dashboard = JsonMapper.shared().readTree(Files.readString(FOLDER.resolve("dashboard.json")));
        Stream<Query> variables = dashboard.findValuesAsString("query").stream()
                .flatMap(query -> VARIABLE.matcher(query).results())
                .map(variable -> new Query(variable.group(1), List.of(variable.group(2))));
        return Stream.concat(variables, expressions(dashboard));
    }

    private static Stream<Query> expressions(JsonNode file) {
        return file.findParents("expr").stream()
                .map(owner -> new Query(
                        owner.required("expr").stringValue(),
                        SHOWN.matcher(owner.toString())
                                .results()
                                .map(label -> label.group(1))
                                .toList()));
    }
}
