package io.cacheguard.springtests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DifferencesDocumentedTest {

    @Test
    void theSpringPageNamesEveryIntendedDifference() throws IOException {
        String page = Files.readString(Path.of("..", "docs", "spring.md"));

        assertThat(Stream.of(Difference.values()).map(Difference::documentedName))
                .filteredOn(name -> !page.contains("`" + name + "`"))
                .as("the differences that docs/spring.md does not name")
                .isEmpty();
    }
}
