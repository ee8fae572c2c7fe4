package io.cacheguard.bootstrap;

import static io.cacheguard.bootstrap.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.adapters.local.LocalLocks;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.CacheGuard;
import io.cacheguard.domain.Source;
import io.cacheguard.domain.store.CacheStore;
import io.cacheguard.testkit.server.Ports;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.chromium.ChromiumNetworkConditions;

final class ConsoleTest {
    private static final String TOKEN = "token-of-this-test";
    private static final String MARKUP = "<img src=x onerror=alert(1)>&amp;</b>?a=1#%";

    @AutoClose
    private static final Node NODE = Node.start("cacheguard.admin-token=" + TOKEN);

    private static Browser browser;

    @BeforeAll
    static void signIn(@TempDir Path profile) {
        browser = Browser.start(profile);
        openLocked();
        browser.press(TOKEN, Keys.ENTER);
        browser.awaitText("#connection", "Live");
        expectComplaintsOnlyOf("401");
    }

    @AfterAll
    static void quit() {
        if (browser != null) {
            browser.close();
        }
    }

    @BeforeEach
    void open() {
        browser.emulate(1280, "light");
        reload();
    }

    @AfterEach
    void theBrowserHasNoComplaint() {
        assertThat(browser.complaints()).isEmpty();
    }

    @Test
    void anotherTabNeedsTheTokenAgainAndIsToldOfAWrongOne() {
        String first = browser.driver().getWindowHandle();
        browser.driver().switchTo().newWindow(WindowType.TAB);
        try {
            openLocked();
            browser.press("wrong", Keys.ENTER);
            browser.awaitText("#sign-in-outcome", "The admin token is wrong");
            assertThat(browser.element("#console").isDisplayed()).isFalse();

            browser.press(" " + TOKEN + " ", Keys.ENTER);
            browser.awaitText("#connection", "Live");
            assertThat(browser.evaluate("localStorage.length + document.cookie + location.search"))
                    .isEqualTo("0");

            browser.click("#sign-out");
            eventually(() ->
                    assertThat(browser.evaluate("document.activeElement.id")).isEqualTo("token"));
            assertThat(browser.evaluate("sessionStorage.length")).isEqualTo(0L);
            expectComplaintsOnlyOf("401");
        } finally {
            browser.driver().close();
            browser.driver().switchTo().window(first);
        }
    }

    @Test
    void theFiguresFollowACachesReads() {
        CacheGuard<String, String> cache = choose("figures");
        assertThat(browser.text("#headline")).isEqualTo("No reads yet");

        IntStream.range(0, 200).forEach(read -> cache.get("key " + read % 2));

        browser.awaitText("#subline", "200 reads with 2 queries");
        assertThat(browser.text("#headline")).startsWith("99% of reads");
        assertThat(browser.text("#tiers [data-series=origin] b")).isEqualTo("1%");
        assertThat(browser.text("#reads")).matches("[1-9][\\d.,]*/s");
        assertThat(browser.element("#chart canvas").getSize().getWidth()).isGreaterThan(600);
    }

    @Test
    void sampleReadsReachTheShopsUntilTheyAreStopped() {
        select("shops");
        browser.click("#sample");
        browser.awaitText("#headline", "never reached the database");
        browser.click("#sample");
        browser.awaitText("#sample", "Send");

        browser.click("#rebuild");
        browser.awaitText("#upkeep-outcome", "The rebuild has begun");
        browser.awaitText("#filter", "ready, 10 of");
    }

    @Test
    void markupInNamesKeysAndValuesIsShownAsTextAndFitsAPhone() {
        browser.emulate(360, "dark");
        String key = MARKUP + "x".repeat(300);
        CacheGuard<String, String> cache = choose("<i>" + "n".repeat(150));
        eventually(() -> {
            IntStream.range(0, 2000).forEach(read -> cache.get(key));
            assertThat(browser.text("#hot-keys")).contains(MARKUP);
        });

        browser.click("#hot-keys button");

        browser.awaitText("#key-outcome", key + " is cached");
        assertThat(browser.text("#value")).contains("<b>" + key);
        assertThat(browser.text(".cache-name")).isEqualTo(cache.name());
        assertThat(browser.driver().findElements(By.cssSelector("main img, main i, #value *")))
                .isEmpty();
        expectNoSidewaysScrolling();
    }

    @Test
    void thePolicyForbidsMarkupFromText() {
        assertThat(browser.evaluate("(() => { try { document.body.innerHTML = 'x' } catch (e) { return e.name } })()"))
                .isEqualTo("TypeError");
        expectComplaintsOnlyOf("TrustedHTML");
        assertThat(NODE.caller().get("/").expect(200).header("Content-Security-Policy"))
                .contains("default-src 'none'")
                .doesNotContain("unsafe");
    }

    @Test
    void aKeyIsInspectedWarmedAndInvalidatedByKeyboard() {
        CacheGuard<String, String> cache = choose("keyboard");
        tabTo("#key");

        browser.press("a b", Keys.ENTER);
        browser.awaitText("#key-outcome", "a b is not cached");
        browser.press(Keys.TAB, Keys.TAB, Keys.SPACE);
        browser.awaitText("#value", "<b>a b");
        assertThat(cache.answer("a b").source()).isNotEqualTo(Source.ORIGIN);
        browser.press(Keys.TAB, Keys.ENTER);
        browser.awaitText("#key-outcome", "a b is invalidated");

        assertThat(cache.answer("a b").source()).isEqualTo(Source.ORIGIN);
    }

    @Test
    void aRefusedKeyIsExplained() {
        select("shops");
        browser.element("#key").sendKeys("one");
        browser.click("[value=warm]");

        browser.awaitText("#key-outcome", "cannot be read as a key");
        assertThat(browser.element("#key-outcome").getDomAttribute("data-tone")).isEqualTo("bad");
        expectComplaintsOnlyOf("400");
    }

    @Test
    void aCacheIsClearedOnlyOnceThatIsConfirmed() {
        CacheGuard<String, String> cache = choose("cleared");
        cache.get("key");

        browser.element("#clear").sendKeys(Keys.ENTER);
        assertThat(browser.text("dialog")).contains("Clear cleared?");
        browser.press(Keys.ENTER, Keys.ENTER, Keys.ESCAPE);
        assertThat(browser.focused()).isEqualTo(browser.element("#clear"));
        assertThat(browser.text("#upkeep-outcome")).isEmpty();
        assertThat(cache.answer("key").source()).isNotEqualTo(Source.ORIGIN);

        browser.press(Keys.ENTER, Keys.TAB, Keys.ENTER);
        browser.awaitText("#upkeep-outcome", "cleared is cleared");
        assertThat(cache.answer("key").source()).isEqualTo(Source.ORIGIN);
    }

    @Test
    void switchesThatAreBeingEditedOutlastAPollAndTakeEffectWhenApplied() {
        CacheGuard<String, String> cache = choose("switched");
        tabTo("#audit");
        browser.press("2.5", Keys.TAB, "3", Keys.TAB, Keys.SPACE);

        cache.get("key");
        browser.awaitText("#subline", "1 read with 1 query");
        assertThat(browser.focused()).isEqualTo(browser.element("#bypass"));
        browser.press(Keys.ENTER);

        browser.awaitText("#warnings", "Bypass is on");
        assertThat(browser.text("#limit")).isEqualTo("3 loads at once");
        assertThat(browser.text("#audit-state")).isEqualTo("2.5% of hits");
        assertThat(cache.answer("key").source()).isEqualTo(Source.ORIGIN);

        browser.click("#defaults");
        eventually(() -> assertThat(browser.element("#bypass").isSelected()).isFalse());
        assertThat(browser.element("#concurrent-loads").getDomProperty("value")).isEqualTo("32");
    }

    @Test
    void aDrillShowsBothSidesKeepsTheFocusAndFitsAPhone() {
        browser.emulate(360, "light");
        WebElement run = browser.element("#drill-race button");

        run.sendKeys(Keys.ENTER, Keys.ENTER);

        browser.awaitText("#drill-race", "Old reads 200 0");
        assertThat(browser.focused()).isEqualTo(run);
        expectNoSidewaysScrolling();
    }

    @Test
    void aNodeThatLeavesTheRosterIsShownAsGone() {
        CacheGuards other = CacheGuards.builder(NODE.context().getBean(CacheStore.class), new LocalLocks())
                .build();
        try (other) {
            eventually(() -> assertThat(browser.text("#nodes")).containsPattern("(?s)lease.*lease"));
        }

        browser.awaitText("#nodes", "gone");
        assertThat(browser.text("#nodes")).contains("this node");
    }

    @Test
    void withoutRedisTheStoreIsOutOfReachAndTheLockIsIdle() {
        try (Node cutOff = Node.start(
                "spring.profiles.active=setnx",
                "spring.data.redis.host=127.0.0.1",
                "spring.data.redis.port=" + Ports.free())) {
            browser.driver().get("http://127.0.0.1:" + cutOff.caller().port());

            browser.awaitText("#store", "out of reach");
            assertThat(browser.text("#lock")).endsWith("idle without the store");
            assertThat(browser.element("#lock").getDomAttribute("data-tone")).isEmpty();
            reload();
        }
    }

    @Test
    void theFiguresAreMarkedWhileTheNodeIsAwayAndBeginAnewIfItHasRestarted() {
        ChromiumNetworkConditions offline = new ChromiumNetworkConditions();
        offline.setOffline(true);
        browser.driver().setNetworkConditions(offline);
        try {
            browser.awaitText("#trouble", "This node does not answer. The figures are from");
            // As if the last reply had come from a node that had been running for longer.
            browser.evaluate("import('/console/history.js').then(h => h.record({uptimeMillis: 1e12, caches: []}))");
        } finally {
            browser.driver().deleteNetworkConditions();
        }

        browser.awaitText("#notice", "The counters began anew");
        assertThat(browser.text("#trouble")).isEmpty();
        assertThat(browser.text("#connection")).isEqualTo("Live");
        expectComplaintsOnlyOf("ERR_INTERNET_DISCONNECTED");
    }

    private static void load() {
        browser.driver().get("http://127.0.0.1:" + NODE.caller().port());
    }

    private static void reload() {
        load();
        browser.awaitText("#connection", "Live");
    }

    private static void openLocked() {
        load();
        browser.awaitText("#connection", "Locked");
    }

    /** Defines a cache whose values are its keys in bold, and has the page show it. */
    private static CacheGuard<String, String> choose(String name) {
        CacheGuard<String, String> cache = NODE.context()
                .getBean(CacheGuards.class)
                .define(name, String.class, String.class)
                .build(key -> Optional.of("<b>" + key + "</b>"));
        reload();
        select(name);
        return cache;
    }

    private static void select(String cache) {
        browser.click("#cache [value='" + cache + "']");
    }

    private static void tabTo(String selector) {
        WebElement wanted = browser.element(selector);
        for (int presses = 0; presses < 30 && !browser.focused().equals(wanted); presses++) {
            browser.press(Keys.TAB);
        }
        assertThat(browser.focused()).isEqualTo(wanted);
    }

    private static void expectNoSidewaysScrolling() {
        assertThat(browser.evaluate("[document.documentElement, ...document.querySelectorAll('.card')]"
                        + ".filter(box => box.scrollWidth > box.clientWidth).map(box => box.innerText)"))
                .isEqualTo(List.of());
    }

    private static void expectComplaintsOnlyOf(String cause) {
        assertThat(browser.complaints())
                .isNotEmpty()
                .allSatisfy(complaint -> assertThat(complaint).contains(cause));
    }
}
