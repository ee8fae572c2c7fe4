package io.cacheguard.benchmarks.contender;

import java.util.concurrent.atomic.LongAdder;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** A contender behind Spring MVC with Boot's defaults, and with no security, metrics or database. */
@RestController
@EnableAutoConfiguration
public final class MvcService {

    /** The shop service's JSON. */
    public record Reply(long id, String name, String address, int avgPrice, double score) {
        public static Reply of(Shop shop) {
            return new Reply(shop.id(), shop.name(), shop.address(), shop.avgPrice(), shop.score());
        }
    }

    /** The first of the shop service's samples. */
    public static final Shop SAMPLE = new Shop(1, "Harbour Noodle House", "12 Quay Street", 80, 4.5, "");

    private final Node node;

    MvcService(Setup setup) {
        node = Contender.valueOf(setup.name()).start(setup);
    }

    /** Takes the contender's name, the port of Redis, and then Spring's settings. */
    public static void main(String[] arguments) {
        Scene scene = new Scene(Integer.parseInt(arguments[1]), id -> SAMPLE);
        SpringApplications.withoutStarter(new Setup(scene, arguments[0], new LongAdder()), MvcService.class)
                .properties("server.address=" + Scene.HOST)
                .run(arguments);
    }

    @GetMapping("/shops/{id}")
    Reply read(@PathVariable long id) throws InterruptedException {
        return Reply.of(node.get(id));
    }
}
