package io.cacheguard.system.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Keeps the manual's code true to the examples, which are compiled and run.
 *
 * <p>A fenced block names its source on the line before it, as in {@code <!-- example: plain-java/Shops.java#define -->}.
 * That file marks the lines with two comments, {@code snippet: define} and {@code end snippet}.
 */
final class SnippetsTest {

    private static final Path ROOT = Path.of("..");
    private static final Pattern CLAIM =
            Pattern.compile("<!--\\s*example:(.*?)-->(?:\\s*```\\w*\\R(.*?)```)?", Pattern.DOTALL);
    private static final Pattern SOURCE = Pattern.compile("([\\w-]+)/([\\w.-]+)#([\\w-]+)");

    @TestFactory
    List<DynamicTest> eachBlockThatNamesAnExampleEqualsIt() throws IOException {
        List<Path> pages = new ArrayList<>(filesIn(ROOT.resolve("docs"), ".md"));
        pages.add(ROOT.resolve("README.md"));
        List<DynamicTest> blocks = new ArrayList<>();
        for (Path page : pages) {
            CLAIM.matcher(Files.readString(page)).results().forEach(claim -> {
                String source = claim.group(1).strip();
                String title = page.getFileName() + " quotes " + source;
                blocks.add(dynamicTest(
                        title,
                        () -> assertThat(claim.group(2)).as(title).isEqualToNormalizingNewlines(snippet(source))));
            });
        }
        assertThat(blocks).isNotEmpty();
        return blocks;
    }

    private static String snippet(String source) throws IOException {
        Matcher parts = SOURCE.matcher(source);
        assertThat(parts.matches())
                .as("'%s' reads as EXAMPLE/FILE#SNIPPET", source)
                .isTrue();
        List<Path> files = filesIn(ROOT.resolve("examples").resolve(parts.group(1)), File.separator + parts.group(2));
        assertThat(files).as("the files that %s may mean", source).hasSize(1);

        Pattern start = Pattern.compile("snippet: " + parts.group(3) + "( |$)");
        List<String> lines = Files.readAllLines(files.get(0)).stream()
                .dropWhile(start.asPredicate().negate())
                .skip(1)
                .takeWhile(line -> !line.contains("end snippet"))
                .toList();
        assertThat(lines).as("the lines of %s", source).isNotEmpty();
        return String.join("\n", lines).stripIndent() + "\n";
    }

    private static List<Path> filesIn(Path folder, String ending) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> file.toString().endsWith(ending))
                    .filter(file -> !file.toString().contains(File.separator + "target" + File.separator))
                    .toList();
        }
    }
}
