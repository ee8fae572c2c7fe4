package io.cacheguard.bootstrap.drill;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import io.swagger.v3.oas.annotations.Hidden;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Like the other admin calls, these are no part of the shop API's description. */
@Hidden
@RestController
@RequestMapping(path = "/drills", produces = APPLICATION_JSON_VALUE)
final class DrillController {
    private final Drills drills;

    record Listing(String name, String title, String scenario) {}

    DrillController(Drills drills) {
        this.drills = drills;
    }

    @GetMapping
    List<Listing> list() {
        return Stream.of(Drill.values())
                .map(drill -> new Listing(drill.id(), drill.title, drill.scenario))
                .toList();
    }

    @PostMapping("/{name}")
    Drills.Report run(@PathVariable String name) {
        Drill drill = Drill.named(name)
                .orElseThrow(() -> new ResponseStatusException(
                        HttpStatus.NOT_FOUND,
                        "There is no such drill; there are "
                                + String.join(
                                        ", ", list().stream().map(Listing::name).toList())));
        return drills.run(drill)
                .orElseThrow(() -> new ResponseStatusException(
                        HttpStatus.CONFLICT, "Another drill is running on this node; try again in a few seconds"));
    }
}
