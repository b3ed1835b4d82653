package divgraph;

import java.util.Arrays;
import java.util.List;
import org.neo4j.kernel.api.exceptions.Status;

/** A call's use of a worker, which the pool may end early. */
final class Lease {
    /** Tells a call that has written nothing to start again once it has a seat. */
    static final class Preempted extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private static final long LONG_NANOS = 1_000_000_000;

    final Worker worker;
    final Pool.Caller caller;

    // Set under the pool's lock.
    boolean seated;
    volatile boolean writes;

    private final long start = System.nanoTime();
    private long turnStart = start;
    private boolean isPythonsTurn;
    private boolean revoked;

    Lease(Worker worker, Pool.Caller caller, boolean seated) {
        this.worker = worker;
        this.caller = caller;
        this.seated = seated;
    }

    static boolean isLongSince(long time) {
        return System.nanoTime() - time > LONG_NANOS;
    }

    List<?> exchange(Encoder message, Worker.Reader reader) {
        takeTurn(true);
        try {
            return worker.exchange(message, reader, caller.guard());
        } catch (RuntimeException | Error error) {
            worker.kill(); // Part of a message may be left in the pipe.
            throw error;
        } finally {
            takeTurn(false); // If the worker was killed to preempt the call, this says so instead.
        }
    }

    private synchronized void takeTurn(boolean python) {
        check();
        isPythonsTurn = python;
        turnStart = System.nanoTime();
    }

    synchronized void check() {
        if (revoked && writes) {
            throw new Retryable(Status.Transaction.DeadlockDetected,
                    "Too many calls of divgraph were waiting for locks, whose holder may have"
                            + " needed a Python process, so this one gave up its own. Try again,"
                            + " or raise divgraph.workers.");
        }
        if (revoked) {
            throw new Preempted();
        }
    }

    /** The time that a new worker takes to start does not count. */
    boolean isLong() {
        return isLongSince(start) && worker.hasLongBeenReady();
    }

    synchronized boolean isRevoked() {
        return revoked;
    }

    /** Takes the worker away, unless waiting a moment for its answer may save killing it. */
    synchronized boolean revoke() {
        if (isPythonsTurn) {
            if (!isLongSince(turnStart)) {
                return false;
            }
            worker.kill();
        }
        revoked = true;
        return true;
    }

    /** Ends a worker that is in the middle of a conversation, unless it is another's by now. */
    synchronized void killWorker() {
        if (!revoked) {
            worker.kill();
        }
    }

    synchronized long nanosInCypher() {
        return isPythonsTurn ? 0 : System.nanoTime() - turnStart;
    }

    /** Neo4j tells this only through SHOW TRANSACTIONS, which it forbids inside a procedure. */
    boolean waitsForLock() {
        return Arrays.stream(caller.thread().getStackTrace()).anyMatch(frame ->
                frame.getClassName().startsWith("org.neo4j.kernel.impl.locking.")
                        && frame.getMethodName().startsWith("wait"));
    }
}
