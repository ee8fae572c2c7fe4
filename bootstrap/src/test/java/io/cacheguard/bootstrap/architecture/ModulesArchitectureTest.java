package io.cacheguard.bootstrap.architecture;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static io.cacheguard.bootstrap.architecture.Code.refuses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.lang.ArchRule;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

/** Who may know whom. Each test checks a rule on the project, and then shows it refusing a fixture. */
final class ModulesArchitectureTest {

    static final List<Part> PARTS = Part.ALL;

    @ParameterizedTest
    @FieldSource("PARTS")
    void aPartsPackageHoldsClassesFromItsOwnModuleOnly(Part part) {
        assertThat(Code.MAIN.that(resideInAPackage(part.packages())))
                .anyMatch(type -> !type.getSimpleName().equals("package-info"))
                .allSatisfy(type -> assertThat(
                                type.getSource().orElseThrow().getUri().toString())
                        .contains(part.folder() + "/"));
    }

    @ParameterizedTest
    @FieldSource("PARTS")
    void aPartUsesOnlyWhatItsRowAllows(Part part) {
        part.allowList().check(Code.MAIN);

        assertThat(refuses(part.allowList(), part.root(), "org.h2.Driver unlisted;"))
                .isTrue();
        assertThat(refuses(part.allowList(), part.root(), "io.cacheguard.domain.Source allowed;"))
                .isFalse();
    }

    @Test
    void theTableKeepsOuterLayersFromInnerOnes() {
        assertThat(knowingIsRefused(Part.DOMAIN, "io.cacheguard.application.CacheGuards"))
                .isTrue();
        assertThat(knowingIsRefused(Part.APPLICATION, "org.springframework.util.Assert"))
                .isTrue();
        assertThat(knowingIsRefused(Part.APPLICATION, "io.cacheguard.adapters.local.LocalLocks"))
                .isTrue();
        assertThat(knowingIsRefused(Part.REDIS, "io.cacheguard.adapters.redisson.RedissonLocks"))
                .isTrue();
        assertThat(knowingIsRefused(Part.JPA, "io.cacheguard.application.CacheGuards"))
                .isTrue();
        assertThat(knowingIsRefused(Part.STARTER, "io.cacheguard.bootstrap.shop.Shop"))
                .isTrue();
        assertThat(knowingIsRefused(Part.BOOTSTRAP, "io.cacheguard.testkit.FakeClock"))
                .isTrue();
    }

    /** An application may have only one of the libraries, so the rest of the store must load without each. */
    @ParameterizedTest
    @CsvSource({"Lettuce, io.lettuce..", "Jedis, redis.clients..", "Redisson, org.redisson.."})
    void onlyTheStoresClassesThatAreNamedForAClientLibraryKnowIt(String library, String packages) {
        ArchRule rule = noClasses()
                .that()
                .resideInAPackage(Part.REDIS.packages())
                .and()
                .haveNameNotMatching(".*\\." + library + "[^.]*")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(packages);

        rule.check(Code.MAIN);
    }

    @Test
    void everyClassBelongsToAPart() {
        ArchRule rule = classes()
                .should()
                .resideInAnyPackage(PARTS.stream().map(Part::packages).toArray(String[]::new));
        rule.check(Code.MAIN);

        assertThat(refuses(rule, "io.cacheguard.adapters.unlisted", "")).isTrue();
    }

    @Test
    void noAdapterKnowsAnother() {
        ArchRule rule =
                slices().matching("io.cacheguard.adapters.(*)..").should().notDependOnEachOther();
        rule.check(Code.MAIN);

        assertThat(refuses(
                        rule,
                        Map.of(
                                Part.REDISSON.root() + ".One",
                                Part.REDIS.root() + ".Other other;",
                                Part.REDIS.root() + ".Other",
                                "")))
                .isTrue();
    }

    @Test
    void noLibraryPartKnowsWhatAShopIs() {
        ArchRule rule = noClasses()
                .that()
                .resideOutsideOfPackage(Part.BOOTSTRAP.packages())
                .should()
                .haveSimpleNameContaining("Shop");
        rule.check(Code.MAIN);

        assertThat(refuses(rule, Map.of(Part.JPA.root() + ".ShopLoader", ""))).isTrue();
    }

    @Test
    void packagesFormNoCycle() {
        ArchRule rule = slices().matching("io.(**)").should().beFreeOfCycles();
        rule.check(Code.MAIN);

        assertThat(refuses(
                        rule,
                        Map.of(
                                "io.cacheguard.domain.Parent", "io.cacheguard.domain.lock.Child child;",
                                "io.cacheguard.domain.lock.Child", "io.cacheguard.domain.Parent parent;")))
                .isTrue();
    }

    private static boolean knowingIsRefused(Part part, String type) {
        return refuses(part.allowList(), part.root(), type + " known;");
    }
}
