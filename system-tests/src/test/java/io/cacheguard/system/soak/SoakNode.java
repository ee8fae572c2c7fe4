package io.cacheguard.system.soak;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.RateLimiter;
import com.sun.management.UnixOperatingSystemMXBean;
import io.cacheguard.application.CacheGuards;
import io.cacheguard.domain.BatchLoader;
import io.cacheguard.domain.CacheGuard;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.json.JsonMapper;

/**
 * A Spring Boot application that uses ever new keys at a steady pace, and reports on itself. Items have the even ids.
 *
 * <p>Each round takes the next ids and reads them all. It then writes one in a transaction, and reads that again. A wrong
 * answer ends the process.
 */
@EnableAutoConfiguration(exclude = HibernateJpaAutoConfiguration.class)
public final class SoakNode {

    static final int NODES = 2;
    static final int KEYS_PER_ROUND = 50;

    private static final Duration TTL = Duration.ofSeconds(5);
    private static final long NEAR_BYTES = 2 << 20;
    private static final int THREADS = 2;
    private static final String UNWRITTEN = "Never written";

    /** What a node prints about itself. */
    record Report(long keys, long writes, long heapKb, long threads, long openFiles) {

        private static final String PREFIX = "Report ";

        static Optional<Report> lastIn(String output) {
            return output.substring(0, output.lastIndexOf('\n') + 1)
                    .lines()
                    .filter(line -> line.startsWith(PREFIX))
                    .reduce((earlier, later) -> later)
                    .map(line -> JsonMapper.shared().readValue(line.substring(PREFIX.length()), Report.class));
        }

        void print() {
            System.out.println(PREFIX + JsonMapper.shared().writeValueAsString(this));
        }
    }

    static String schema(long keys) {
        return "create table item (id bigint primary key, name text not null default '%s');".formatted(UNWRITTEN)
                + "insert into item select generate_series(0, %d, 2)".formatted(keys);
    }

    public static void main(String[] arguments) throws InterruptedException {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        ConfigurableApplicationContext context = new SpringApplicationBuilder(SoakNode.class)
                .bannerMode(Banner.Mode.OFF)
                .run(arguments);
        new Rounds(context).run();
    }

    private static final class Rounds {

        private final Environment settings;
        private final JdbcTemplate sql;
        private final TransactionTemplate transaction;
        private final CacheGuard<Long, String> names;
        private final AtomicLong begun = new AtomicLong();
        private final AtomicLong done = new AtomicLong();

        Rounds(ConfigurableApplicationContext context) {
            settings = context.getEnvironment();
            sql = context.getBean(JdbcTemplate.class);
            transaction = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
            BatchLoader<Long, String> loader = this::load;
            names = context.getBean(CacheGuards.class)
                    .define("names", Long.class, String.class)
                    .ttl(TTL)
                    .nearBytes(NEAR_BYTES)
                    .build(loader);
        }

        void run() throws InterruptedException {
            RateLimiter pace = RateLimiter.create((double) setting("rate") / NODES / KEYS_PER_ROUND);
            for (int i = 0; i < THREADS; i++) {
                new Thread(() -> {
                            for (long first = next(); first + KEYS_PER_ROUND <= setting("keys"); first = next()) {
                                pace.acquire();
                                round(first);
                                done.incrementAndGet();
                            }
                        })
                        .start();
            }
            // The parent ends this process. If that was killed outright, nobody else would.
            ProcessHandle parent = ProcessHandle.current().parent().orElseThrow();
            while (parent.isAlive()) {
                report().print();
                Thread.sleep(setting("report-millis"));
            }
            System.exit(1);
        }

        private long next() {
            return (begun.getAndIncrement() * NODES + setting("node")) * KEYS_PER_ROUND;
        }

        private void round(long first) {
            List<Long> ids =
                    LongStream.range(first, first + KEYS_PER_ROUND).boxed().toList();
            assertThat(names.get(first + 1)).isEmpty();
            assertThat(names.getAll(ids)).hasSize(KEYS_PER_ROUND / 2).containsEntry(first, UNWRITTEN);
            transaction.executeWithoutResult(status -> {
                sql.update("update item set name = 'Written' where id = ?", first);
                names.invalidate(first);
            });
            assertThat(names.get(first)).contains("Written");
        }

        private Map<Long, String> load(Set<Long> ids) {
            Map<Long, String> found = new HashMap<>();
            sql.query(
                    "select id, name from item where id = any (?)",
                    row -> {
                        found.put(row.getLong(1), row.getString(2));
                    },
                    (Object) ids.toArray(Long[]::new));
            return found;
        }

        private Report report() {
            System.gc();
            long heap = ManagementFactory.getMemoryPoolMXBeans().stream()
                    .filter(pool -> pool.getType() == MemoryType.HEAP)
                    .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                    .sum();
            return new Report(
                    done.get() * KEYS_PER_ROUND,
                    done.get(),
                    heap / 1024,
                    ManagementFactory.getThreadMXBean().getThreadCount(),
                    ManagementFactory.getPlatformMXBean(UnixOperatingSystemMXBean.class)
                            .getOpenFileDescriptorCount());
        }

        private long setting(String name) {
            return settings.getRequiredProperty("soak." + name, Long.class);
        }
    }
}
