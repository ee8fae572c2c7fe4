package io.cacheguard.system.soak;

import static io.cacheguard.system.soak.Rounds.KEYS_PER_ROUND;

import com.google.common.util.concurrent.RateLimiter;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;

/** A Spring Boot application that works through its share of the ids at a steady pace, and reports on itself. */
@EnableAutoConfiguration(exclude = HibernateJpaAutoConfiguration.class)
public final class SoakNode {

    static final int NODES = 2;

    private static final int THREADS = 4;

    private final Environment settings;
    private final AtomicLong begun = new AtomicLong();
    private final AtomicLong done = new AtomicLong();

    SoakNode(Environment settings) {
        this.settings = settings;
    }

    /** Any failure ends the process, which ends the run. */
    public static void main(String[] arguments) throws InterruptedException {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            LoggerFactory.getLogger(SoakNode.class).error("{} failed", thread.getName(), failure);
            Runtime.getRuntime().halt(1);
        });
        ConfigurableApplicationContext context = new SpringApplicationBuilder(SoakNode.class)
                .bannerMode(Banner.Mode.OFF)
                .run(arguments);
        context.getBean(SoakNode.class).run(new Rounds(context));
    }

    private void run(Rounds rounds) throws InterruptedException {
        RateLimiter pace = RateLimiter.create((double) setting("rate") / NODES / KEYS_PER_ROUND);
        Runnable worker = () -> {
            for (long first = nextBlock(); first + KEYS_PER_ROUND <= setting("keys"); first = nextBlock()) {
                pace.acquire();
                rounds.work(first);
                done.incrementAndGet();
            }
        };
        IntStream.range(0, THREADS).forEach(i -> new Thread(worker, "worker-" + i).start());
        // The parent ends this process, unless it is killed outright.
        ProcessHandle parent = ProcessHandle.current().parent().orElseThrow();
        while (parent.isAlive()) {
            Report.ofThisJvm(done.get() * KEYS_PER_ROUND, done.get()).print();
            Thread.sleep(setting("report-millis"));
        }
        System.exit(1);
    }

    private long nextBlock() {
        return (begun.getAndIncrement() * NODES + setting("node")) * KEYS_PER_ROUND;
    }

    private long setting(String name) {
        return settings.getRequiredProperty("soak." + name, Long.class);
    }
}
