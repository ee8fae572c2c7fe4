package io.cacheguard.bootstrap.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.ArchRule;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.tools.ToolProvider;
import org.springframework.util.FileSystemUtils;

/** The classes that rules are checked against: the project's own, and fixtures compiled into its packages. */
final class Code {

    static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("/io/cacheguard/shaded/"))
            .importPackages("io.cacheguard");

    private Code() {}

    /** Returns whether the rule refuses a class of the package that has these members. */
    static boolean refuses(ArchRule rule, String inPackage, String members) {
        return refuses(rule, Map.of(inPackage + ".Fixture", members));
    }

    /** Returns whether the rule refuses these classes, given by their full names and their members. */
    static boolean refuses(ArchRule rule, Map<String, String> classes) {
        try {
            Path folder = Files.createTempDirectory("fixture");
            try {
                compile(classes, folder);
                return rule.evaluate(new ClassFileImporter().importPath(folder)).hasViolation();
            } finally {
                FileSystemUtils.deleteRecursively(folder);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void compile(Map<String, String> classes, Path folder) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", folder.toString()));
        for (Map.Entry<String, String> fixture : classes.entrySet()) {
            int dot = fixture.getKey().lastIndexOf('.');
            String name = fixture.getKey().substring(dot + 1);
            String source = "package %s; public class %s { %s }"
                    .formatted(fixture.getKey().substring(0, dot), name, fixture.getValue());
            arguments.add(
                    Files.writeString(folder.resolve(name + ".java"), source).toString());
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .as("the compiler's status for %s", classes)
                .isZero();
    }
}
