package io.cacheguard.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.net.InetAddresses;
import io.cacheguard.benchmarks.contender.Scene;
import io.cacheguard.domain.roster.Roster;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Counts the commands that Redis runs from now on, but for keep-alive pings. It watches through {@code MONITOR}, which
 * slows Redis, so nothing should be timed while it is open.
 */
final class CommandCounter implements AutoCloseable {

    /**
     * What Redis has run.
     *
     * @param sent the commands that clients sent
     * @param run those, and the commands inside their scripts
     * @param renewals CacheGuard's lease renewals, which go on whatever the work and are in neither of the others
     */
    record Count(long sent, long run, long renewals) {}

    private static final Pattern LINE = Pattern.compile("\\+\\S+ \\[\\d+ (?<client>\\S+)] \"(?<command>[^\"]+)\"");

    /** The script's key and arguments: the roster, the log's size, the node, a lease above zero, and a position. */
    private static final Pattern RENEWAL =
            Pattern.compile(":roster\" \"" + Roster.LOG_SIZE + "\" \"[^\"]+\" \"[1-9]\\d*\" \"-?\\d+\" \"-?\\d+\"$");

    private static final long QUIET_MILLIS = 10;
    private static final int MAX_LOOKS = 100;
    private static final int TIMEOUT_MILLIS = 30_000;

    private final Socket socket;
    private final BufferedReader lines;
    private boolean inRenewal;
    private long sent;
    private long run;
    private long renewals;

    /** Uses a socket, since Lettuce has no {@code MONITOR}. */
    CommandCounter(int redisPort) throws IOException {
        socket = new Socket(InetAddresses.forString(Scene.HOST), redisPort);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        lines = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII));
        countUntilReply("MONITOR", "+OK");
    }

    /** Waits until no contender has work left in Redis. */
    static void awaitQuiet(int redisPort) throws IOException, InterruptedException {
        try (CommandCounter commands = new CommandCounter(redisPort)) {
            commands.settled();
        }
    }

    /** Returns the count once it stands still, since some contenders write and unlock after they have answered. */
    Count settled() throws IOException, InterruptedException {
        for (int look = 0; look < MAX_LOOKS; look++) {
            long before = run;
            Thread.sleep(QUIET_MILLIS);
            countUntilReply("PING", "+PONG");
            if (run == before) {
                return new Count(sent, run, renewals);
            }
        }
        throw new IllegalStateException("Redis does not fall quiet between rounds");
    }

    /** The reply comes after the line of every command that ran before. */
    private void countUntilReply(String command, String reply) throws IOException {
        socket.getOutputStream().write((command + "\r\n").getBytes(US_ASCII));
        for (String line = lines.readLine(); !reply.equals(line); line = lines.readLine()) {
            if (line == null) {
                throw new IOException("Redis has closed the connection");
            }
            count(line);
        }
    }

    /** A script's own line is followed at once by those of the commands inside it. */
    private void count(String line) throws IOException {
        Matcher parts = LINE.matcher(line);
        if (!parts.lookingAt()) {
            throw new IOException("MONITOR gave a line that is no command: " + line);
        }
        if (parts.group("client").equals("lua")) {
            run += inRenewal ? 0 : 1;
            return;
        }
        inRenewal = RENEWAL.matcher(line).find();
        if (inRenewal) {
            renewals++;
        } else if (!parts.group("command").equalsIgnoreCase("PING")) {
            sent++;
            run++;
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
