package io.cacheguard.testkit.server;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A TCP link to a loopback port that a test can slow, stall, cut and restore. */
public final class FaultProxy implements AutoCloseable {

    private enum State {
        OPEN,
        REQUESTS_STALLED,
        REPLIES_STALLED,
        STALLED,
        REFUSING
    }

    private final int target;
    private final ServerSocket listener;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private State state = State.OPEN;
    private int heldBytes;
    private volatile Duration delay = Duration.ZERO;

    private FaultProxy(int target) throws IOException {
        this.target = target;
        this.listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
        spawn(this::acceptAll);
    }

    /** Starts a proxy on a free loopback port. */
    public static FaultProxy to(int port) {
        try {
            return new FaultProxy(port);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Holds back everything in both directions while connections stay open: a black hole, until {@link #resume}. */
    public void stall() {
        enter(State.STALLED);
    }

    /** Lets requests through, and holds back the server's replies until {@link #resume}. */
    public void stallReplies() {
        enter(State.REPLIES_STALLED);
    }

    /** Lets replies and pushed messages through, and holds back requests until {@link #resume}. */
    public void stallRequests() {
        enter(State.REQUESTS_STALLED);
    }

    /** Holds each packet for so long, in either direction, until {@link #resume}. */
    public void slow(Duration delay) {
        this.delay = delay;
    }

    /** Cuts all connections, and every new one until {@link #resume}, as if the server were down. */
    public void refuse() {
        enter(State.REFUSING);
        cutConnections();
    }

    /** Delivers what was held back, and works normally again. */
    public void resume() {
        delay = Duration.ZERO;
        enter(State.OPEN);
    }

    /** Closes the open connections, losing what was held back on them. */
    public void cutConnections() {
        sockets.forEach(this::cut);
    }

    /** Counts the bytes that have been received and are being held back: above 0 once a stall has caught something. */
    public synchronized int heldBytes() {
        return heldBytes;
    }

    @Override
    public void close() {
        refuse();
        try {
            listener.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private synchronized void enter(State next) {
        state = next;
        notifyAll();
    }

    private synchronized boolean refusing() {
        return state == State.REFUSING;
    }

    private void acceptAll() {
        while (!listener.isClosed()) {
            try {
                link(listener.accept());
            } catch (IOException closed) {
                // Only closing the listener ends an accept, and that ends this loop.
            }
        }
    }

    private void link(Socket client) {
        sockets.add(client);
        if (refusing()) {
            cut(client);
            return;
        }
        try {
            Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
            sockets.add(server);
            spawn(() -> pump(client, server, false));
            spawn(() -> pump(server, client, true));
        } catch (IOException serverDown) {
            cut(client);
        }
    }

    private void pump(Socket from, Socket to, boolean replies) {
        byte[] buffer = new byte[16_384];
        try {
            to.setTcpNoDelay(true);
            for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
                NANOSECONDS.sleep(delay.toNanos());
                holdWhileStalled(count, replies);
                to.getOutputStream().write(buffer, 0, count);
            }
            holdWhileStalled(0, replies);
        } catch (IOException | InterruptedException ended) {
            // However one side ends, the other is closed below.
        } finally {
            cut(from);
            cut(to);
        }
    }

    private synchronized void holdWhileStalled(int bytes, boolean replies) throws InterruptedException {
        heldBytes += bytes;
        while (state == State.STALLED || state == (replies ? State.REPLIES_STALLED : State.REQUESTS_STALLED)) {
            wait();
        }
        heldBytes -= bytes;
    }

    private void cut(Socket socket) {
        sockets.remove(socket);
        try {
            socket.close();
        } catch (IOException alreadyBroken) {
            // Broken is what it should be.
        }
    }

    private static void spawn(Runnable task) {
        Thread thread = new Thread(task, "fault-proxy");
        thread.setDaemon(true);
        thread.start();
    }
}
