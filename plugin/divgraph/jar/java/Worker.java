package divgraph;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.neo4j.procedure.TerminationGuard;

/** One Python process, which takes turns with the bridge over its standard streams. */
final class Worker {
    interface Reader {
        List<?> read(InputStream message) throws IOException;
    }

    private static final int FRAME_MARK = 0xD1F6_C100;
    private static final int HEARTBEAT = '\n';
    private static final String GREETING = "divgraph worker ";
    private static final String FIX =
            " Run `divgraph plugin install` again from a Python that has divgraph,"
                    + " then restart Neo4j. The server of `divgraph db` only needs the restart.";
    private static final long SECOND = 1_000_000_000;

    private final Process process;
    private final DataInputStream input;
    private final DataOutputStream output;
    private volatile long greetingTime;
    private volatile boolean greeted;

    // Shared with the watchdog.
    private TerminationGuard waitingCaller;
    private long lastProgress = System.nanoTime();
    private long cpuAtLastProgress;
    private volatile RuntimeException causeOfDeath;
    private volatile boolean killed;

    Worker() {
        String server = String.valueOf(ProcessHandle.current().pid());
        var builder = new ProcessBuilder(Settings.PYTHON, "-P", "-m", "divgraph.bridge", server);
        if (Settings.CACHE != null) {
            builder.environment().put("NUMBA_CACHE_DIR", Settings.CACHE);
        }
        try {
            process = builder.redirectErrorStream(true).start();
        } catch (IOException error) {
            throw new DivGraphError("Cannot run the Python at " + Settings.PYTHON + "." + FIX);
        }
        input = new DataInputStream(new FilterInputStream(process.getInputStream()) {
            @Override
            public int read(byte[] bytes, int start, int count) throws IOException {
                markProgress(); // A long message is no hang.
                return super.read(bytes, start, count);
            }
        });
        output = new DataOutputStream(process.getOutputStream());
    }

    /** Sends a message and waits for the answer, unless the caller's transaction ends first. */
    List<?> exchange(Encoder message, Reader reader, TerminationGuard caller) {
        setWaiting(caller);
        try {
            if (!greeted) {
                awaitGreeting();
            }
            output.writeInt(FRAME_MARK);
            output.writeLong(message.size());
            message.drainTo(output);
            output.flush();
            awaitFrame();
            return reader.read(input);
        } catch (IOException error) {
            throw causeOfDeath != null ? causeOfDeath : new DivGraphError(
                    "The Python process ended during the call. It may have run out of memory.");
        } finally {
            setWaiting(null);
        }
    }

    private void awaitFrame() throws IOException {
        int first;
        while ((first = input.readUnsignedByte()) == HEARTBEAT) {
            markProgress();
        }
        int mark = first << 24 | input.readUnsignedByte() << 16 | input.readUnsignedShort();
        if (mark != FRAME_MARK) {
            throw new DivGraphError("The Python process sent stray output, and was replaced.");
        }
    }

    /** Skips what Python prints as it starts; if it ends instead, its last line says why. */
    private void awaitGreeting() throws IOException {
        String line = "";
        while (!line.startsWith(GREETING)) {
            String next = readLine();
            if (next == null) {
                throw causeOfDeath != null ? causeOfDeath : new DivGraphError(
                        Settings.PYTHON + " cannot start divgraph: " + line + "." + FIX);
            }
            markProgress();
            line = next.isEmpty() ? line : next;
        }
        String build = line.substring(GREETING.length());
        if (!build.equals(Settings.BUILD)) {
            throw new DivGraphError("The plugin is from divgraph " + Settings.BUILD
                    + ", but its Python has " + build + "." + FIX);
        }
        greetingTime = System.nanoTime();
        greeted = true;
    }

    private String readLine() throws IOException {
        var line = new ByteArrayOutputStream();
        for (int next = input.read(); next != '\n'; next = input.read()) {
            if (next < 0) {
                return null;
            }
            line.write(next);
        }
        return line.toString(UTF_8).strip();
    }

    private synchronized void setWaiting(TerminationGuard caller) {
        waitingCaller = caller;
        markProgress();
    }

    private synchronized void markProgress() {
        lastProgress = System.nanoTime();
        cpuAtLastProgress = -1;
    }

    boolean hasLongBeenReady() {
        return greeted && Lease.isLongSince(greetingTime);
    }

    synchronized long nanosAtRest() {
        return System.nanoTime() - lastProgress;
    }

    /** Ends Python's turn by force if nobody wants its answer any more, or if it hangs. */
    synchronized void watch() {
        if (waitingCaller == null) {
            return;
        }
        try {
            waitingCaller.check();
            checkForHang();
        } catch (RuntimeException error) {
            causeOfDeath = error;
            kill();
        }
    }

    /**
     * Long work is welcome: a hang is a stretch in which under 1% of a processor is used. Python
     * tells of more by heartbeats, since macOS gives Java no processor time for a child. Where it
     * is given, it also covers a library that keeps the heartbeat's thread from running.
     */
    private void checkForHang() {
        long elapsed = System.nanoTime() - lastProgress;
        if (elapsed < Settings.HANG_SECONDS * SECOND) {
            return;
        }
        long cpu = family()
                .mapToLong(each -> each.info().totalCpuDuration().map(Duration::toNanos).orElse(0L))
                .sum();
        if (cpuAtLastProgress >= 0 && cpu - cpuAtLastProgress < elapsed / 100) {
            throw new DivGraphError("The Python process hung, and was replaced.");
        }
        markProgress();
        cpuAtLastProgress = cpu;
    }

    /** On Windows, a virtual environment's python.exe only launches the real one. */
    private Stream<ProcessHandle> family() {
        return Stream.concat(process.descendants(), Stream.of(process.toHandle()));
    }

    boolean isAlive() {
        return !killed && process.isAlive();
    }

    void kill() {
        killed = true;
        if (process.isAlive()) {
            family().forEach(ProcessHandle::destroyForcibly);
            try {
                process.waitFor(1, TimeUnit.SECONDS); // Its successor must not add to the count.
            } catch (InterruptedException error) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
