package io.cacheguard.bootstrap.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static io.cacheguard.bootstrap.architecture.Code.refuses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.lang.ArchRule;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What main code may not do. An access is a call, a method reference or the use of a field. */
final class ForbiddenCallsArchitectureTest {

    /** Exceptions, URIs, SQL dates and streams in memory do no I/O. */
    private static final String IO_TYPES =
            "(?!.*Exception$|java\\.net\\.URI$|java\\.sql\\.(Date|Time|Timestamp)$|java\\.io\\.(Serial|ByteArray|String|Closeable))"
                    + "(java\\.(io|net|sql|rmi|nio\\.file|nio\\.channels)|javax\\.(net|sql)|com\\.google\\.common\\.io)\\..*"
                    + "|java\\.lang\\.Process.*";

    private static final ArchRule NO_IO = noClasses()
            .that()
            .resideInAnyPackage(Part.DOMAIN.packages(), Part.APPLICATION.packages())
            .should()
            .dependOnClassesThat()
            .haveNameMatching(IO_TYPES)
            .orShould()
            .accessTargetWhere(target(
                    "java\\.lang\\.System\\.(in|out|err)",
                    "java\\.lang\\.Runtime\\.exec.*",
                    ".*\\.printStackTrace\\(\\)"));

    private static final DescribedPredicate<JavaAccess<?>> IN_SYSTEM_TICKER = describe(
            "it is in Ticker.system()",
            access -> access.getOrigin().getFullName().equals("io.cacheguard.domain.time.Ticker.system()"));

    /** A calendar needs the time of day, which no ticker has. */
    private static final DescribedPredicate<JavaAccess<?>> IN_CRON_FACTORY = describe(
            "it is in CronSchedule.of",
            access -> access.getOrigin().getFullName().startsWith("io.cacheguard.spring.CronSchedule.of("));

    private static final ArchRule NO_CLOCK_READS = noClasses()
            .that()
            .resideOutsideOfPackage(Part.TESTKIT.packages())
            .should()
            .accessTargetWhere(target(
                            "java\\.lang\\.System\\.(nanoTime|currentTimeMillis)\\(\\)",
                            "java\\.time\\..*\\.(now|dateNow)\\((java\\.time\\.ZoneId)?\\)",
                            "java\\.time\\.(Clock|InstantSource)\\.(system|tick[A-Z]).*",
                            "java\\.util\\.(Date|GregorianCalendar)\\.<init>\\(\\)",
                            "java\\.util\\.Calendar\\.getInstance.*",
                            "com\\.google\\.common\\.base\\.Stopwatch\\.create\\w+\\(\\)",
                            ".*\\.Ticker\\.systemTicker\\(\\)")
                    .and(DescribedPredicate.not(IN_SYSTEM_TICKER.or(IN_CRON_FACTORY))));

    private static final ArchRule NO_JAVA_DESERIALIZATION = noClasses()
            .should()
            .dependOnClassesThat()
            .haveNameMatching(
                    ".*\\.(\\w*ObjectInput(Stream)?|XMLDecoder|SerializationUtils|JdkSerializationRedisSerializer"
                            + "|DefaultDeserializer|DeserializingConverter|SerializationCodec)")
            .orShould()
            .accessTargetWhere(target(".*\\.RedisSerializer\\.java\\(.*"));

    private static final ArchRule NO_INTERNING =
            noClasses().should().accessTargetWhere(target("java\\.lang\\.String\\.intern\\(\\)"));

    @Test
    void domainAndApplicationDoNoIo() {
        NO_IO.check(Code.MAIN);
    }

    @Test
    void onlyTheSystemTickerAndCronSchedulesReadAClock() {
        NO_CLOCK_READS.check(Code.MAIN);
    }

    @Test
    void nothingUsesJavaDeserialization() {
        NO_JAVA_DESERIALIZATION.check(Code.MAIN);
    }

    @Test
    void nothingInternsStrings() {
        NO_INTERNING.check(Code.MAIN);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Object text = java.nio.file.Path.of(\"x\");",
                "java.io.File file;",
                "java.net.Socket socket;",
                "java.net.URL url;",
                "java.sql.Connection connection;",
                "void log() { System.out.println(); }",
                "Object child = new ProcessBuilder();"
            })
    void theIoRuleRefuses(String member) {
        assertThat(refuses(NO_IO, Part.DOMAIN.root(), member)).isTrue();
        assertThat(refuses(NO_IO, Part.APPLICATION.root(), member)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "long now = System.nanoTime();",
                "long now = System.currentTimeMillis();",
                "java.util.function.LongSupplier clock = System::nanoTime;",
                "java.util.function.LongSupplier clock = () -> System.nanoTime();",
                "java.util.function.Supplier<Object> clock = java.time.Instant::now;",
                "java.util.function.Supplier<Object> clock = java.util.Date::new;",
                "Object today = java.time.LocalDate.now(java.time.ZoneOffset.UTC);",
                "Object clock = java.time.Clock.systemUTC();",
                "Object watch = com.google.common.base.Stopwatch.createStarted();"
            })
    void theClockRuleRefuses(String member) {
        assertThat(refuses(NO_CLOCK_READS, "io.cacheguard.domain.time", member)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Object read(java.io.ObjectInputStream in) throws Exception { return in.readObject(); }",
                "Object codec = new org.springframework.data.redis.serializer.JdkSerializationRedisSerializer();",
                "Object codec = org.springframework.data.redis.serializer.RedisSerializer.java();"
            })
    void theDeserializationRuleRefuses(String member) {
        assertThat(refuses(NO_JAVA_DESERIALIZATION, Part.REDIS.root(), member)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Object lock(String key) { return key.intern(); }",
                "java.util.function.UnaryOperator<String> lock = String::intern;"
            })
    void theInterningRuleRefuses(String member) {
        assertThat(refuses(NO_INTERNING, Part.LOCAL.root(), member)).isTrue();
    }

    private static DescribedPredicate<JavaAccess<?>> target(String... patterns) {
        Pattern names = Pattern.compile(String.join("|", patterns));
        return describe(
                "the target matches " + names,
                access -> names.matcher(access.getTarget().getFullName()).matches());
    }
}
