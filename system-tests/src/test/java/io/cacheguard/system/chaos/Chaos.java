package io.cacheguard.system.chaos;

import com.google.common.collect.Lists;
import com.google.common.math.IntMath;
import io.cacheguard.system.LockKind;
import io.cacheguard.system.Tool;
import java.io.IOException;
import java.io.PrintStream;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The command behind {@code scripts/chaos}. */
@Command(
        name = "scripts/chaos",
        sortOptions = false,
        showDefaultValues = true,
        description =
                "Runs three shop services under reads, writes and faults, on throwaway servers, and checks the history.",
        footer =
                "%nExits with 0 if all is well, 1 on a violation, 2 on a bad option, and 3 if the run was not finished.")
public final class Chaos implements Callable<Integer> {

    final Summary summary = new Summary();

    private final PrintStream out = System.out;

    @Spec
    private CommandSpec command;

    @Option(names = "--lock", description = "setnx, redisson or zookeeper, to which the most faults apply.")
    private LockKind lock = LockKind.ZOOKEEPER;

    @Option(
            names = "--topology",
            split = ",",
            splitSynopsisLabel = ",",
            paramLabel = "<name>",
            defaultValue = "standalone,sentinel,cluster",
            description = "Those named run in turn, and share the operations and faults.")
    private List<Topology> topologies;

    @Option(
            names = "--seed",
            showDefaultValue = picocli.CommandLine.Help.Visibility.NEVER,
            description = "The same seed and options give the same schedule. Random if not given.")
    private long seed = ThreadLocalRandom.current().nextInt(1_000_000);

    @Option(names = "--operations", description = "The least number of requests. A batch counts as one.")
    private int operations = 200_000;

    @Option(names = "--faults", description = "The number of faults. One of each kind that applies, if not given.")
    private Integer faults;

    @Option(
            names = "--only",
            split = ",",
            paramLabel = "<fault>",
            description = "Only these kinds: ${COMPLETION-CANDIDATES}.")
    private List<Fault> only;

    @Option(
            names = "--subject",
            description = "cacheguard, or recipe for the plain SET NX recipe, on a standalone Redis.")
    private Subject subject = Subject.CACHEGUARD;

    @Option(names = "--reads-per-write", description = "Of the writes, one in ten deletes a shop and creates another.")
    private int readsPerWrite = 25;

    @Option(
            names = "--minutes",
            description = "The time limit, after which no fault begins and the history so far is checked.")
    private double minutes = 30;

    @Option(names = "--output", description = "The folder for each topology's history and logs.")
    private Path output = Path.of("target", "chaos");

    @Option(names = "--no-build", description = "Uses what the last run has built.")
    @SuppressWarnings("UnusedVariable") // The script acts on it.
    private boolean noBuild;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Prints this.")
    @SuppressWarnings("UnusedVariable")
    private boolean help;

    public static void main(String[] arguments) {
        Tool.run(new Chaos(), arguments);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Map<Topology, List<Schedule.Step>> plan = plan();
        Instant deadline = Instant.now().plusMillis((long) (minutes * 60_000));
        out.printf("Seed %d, with %s%n", seed, subject == Subject.RECIPE ? "the recipe" : "the lock " + lock.profile());
        boolean finished = true;
        for (Topology topology : plan.keySet()) {
            finished &= Instant.now().isBefore(deadline)
                    && run(topology, plan.get(topology), share(operations, plan.size()), deadline);
        }
        summary.print(out);
        if (!summary.violations().isEmpty()) {
            out.printf("%nFAILED with seed %d.%n", seed);
            return 1;
        }
        out.println(finished ? "\nPASSED" : "\nNOT FINISHED within --minutes=" + minutes);
        return finished ? 0 : Tool.UNFINISHED;
    }

    /** Returns the schedule of each topology. */
    Map<Topology, List<Schedule.Step>> plan() {
        Tool.require(
                command,
                operations > 0 && readsPerWrite > 0 && minutes > 0,
                "--operations, --reads-per-write and --minutes must be above 0.");
        Tool.require(command, faults == null || faults >= 0, "--faults must not be negative.");
        if (subject == Subject.RECIPE) {
            Tool.require(
                    command,
                    topologies.contains(Topology.STANDALONE),
                    "The recipe runs only with --topology=standalone.");
            topologies = List.of(Topology.STANDALONE);
            lock = LockKind.SETNX;
        }
        List<Topology> chosen = topologies.stream()
                .distinct()
                .filter(topology -> !kinds(topology).isEmpty())
                .toList();
        Tool.require(command, !chosen.isEmpty(), "None of --only applies to this lock and topology.");
        Map<Topology, List<Schedule.Step>> plan = new LinkedHashMap<>();
        int planned = 0;
        for (Topology topology : chosen) {
            int count = faults == null ? kinds(topology).size() : share(faults - planned, chosen.size() - plan.size());
            plan.put(topology, Schedule.of(seed + plan.size(), kinds(topology), count));
            planned += count;
        }
        return plan;
    }

    private List<Fault> kinds(Topology topology) {
        return Stream.of(Fault.values())
                .filter(fault -> fault.appliesTo(topology, lock) && (only == null || only.contains(fault)))
                .toList();
    }

    /** Returns whether all the operations and faults took place. */
    private boolean run(Topology topology, List<Schedule.Step> schedule, int count, Instant deadline)
            throws IOException, InterruptedException {
        Path folder =
                output.resolve("%s-%s".formatted(subject == Subject.RECIPE ? "recipe" : lock.profile(), topology));
        Files.createDirectories(folder);
        out.printf("%nStarting %s, for %d faults. Its history and logs go to %s%n", topology, schedule.size(), folder);
        History history;
        try (Deployment deployment = Deployment.start(subject, topology, lock, folder)) {
            history = new Run(deployment, deadline, out).perform(schedule, count, seed, readsPerWrite);
        }
        history.writeTo(folder.resolve("history.txt"));
        Verdict verdict = Checker.check(history, Deployment.LOAD_LIMIT);
        Files.write(
                folder.resolve("violations.txt"),
                Lists.transform(verdict.violations(), violation -> violation.rule() + " " + violation.evidence()));
        out.printf(
                "%,d operations, %,d violations%n",
                history.operations().size(), verdict.violations().size());
        summary.add(history, verdict);
        return history.operations().size() >= count && history.episodes().size() >= schedule.size();
    }

    private static int share(int total, int parts) {
        return IntMath.divide(total, parts, RoundingMode.CEILING);
    }
}
