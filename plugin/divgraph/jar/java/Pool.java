package divgraph;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.neo4j.procedure.TerminationGuard;

/**
 * A bounded number of warm Python processes, each lent to one call at a time.
 *
 * <p>Nobody knows beforehand how long a call takes, so each starts as a short one. If long calls
 * come to hold all the workers while others wait, the youngest is preempted, and starts again once
 * it has a seat. A seat keeps a call from being preempted, so a call also needs one before it
 * writes. There are fewer seats than workers, so short calls that only read always get their turn.
 */
final class Pool {
    /** Calls of one `shape` have like options, so they tend to take a like time. */
    record Caller(Thread thread, TerminationGuard guard, int shape) {}

    private static final int WORKERS = Settings.WORKERS;
    private static final int MAX_WORKERS = WORKERS + 2;
    private static final int SEATS = WORKERS + 1; // The last is only for a call about to write.
    private static final int TICK_MILLIS = 100;
    private static final long SPARE_NANOS = TimeUnit.SECONDS.toNanos(20);
    private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(Settings.HANG_SECONDS);

    private final Deque<Worker> idle = new ArrayDeque<>();
    private final List<Lease> leases = new CopyOnWriteArrayList<>(); // The oldest first.
    private final Deque<Caller> arrivals = new ArrayDeque<>();
    private final Deque<Caller> preempted = new ArrayDeque<>();
    private final ThreadLocal<Lease> current = new ThreadLocal<>();

    Pool() {
        var watchdog = new Thread(this::watch, "divgraph-watchdog");
        watchdog.setDaemon(true);
        watchdog.start();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /** Runs the work, and again if it is preempted. It is told whether its lease is shared. */
    <T> T use(TerminationGuard guard, int shape, BiFunction<Lease, Boolean, T> work) {
        var caller = new Caller(Thread.currentThread(), guard, shape);
        Lease outer = current.get();
        try {
            // A query that itself calls divgraph shares its caller's worker, which waits for it.
            if (outer != null && !outer.isRevoked()) {
                return work.apply(outer, true);
            }
            long arrival = System.nanoTime();
            return run(await(arrivals, caller, () -> admit(caller, arrival)), work);
        } catch (Lease.Preempted first) {
            while (true) {
                try {
                    return run(await(preempted, caller, () -> readmit(caller)), work);
                } catch (Lease.Preempted again) {
                    // It was waiting for a lock, and gave up its seat.
                }
            }
        } finally {
            current.set(outer);
        }
    }

    /** What a call writes cannot be taken back, so from here on it must not be preempted. */
    synchronized void beforeWriting(Lease lease) {
        long since = System.nanoTime();
        while (!lease.seated && count(each -> each.seated) >= SEATS) {
            if (Lease.isLongSince(since)) {
                takeBack(lease);
            }
            lease.check();
            pause(lease.caller.guard());
        }
        lease.check();
        lease.seated = true;
        lease.writes = true;
    }

    private <T> T run(Lease lease, BiFunction<Lease, Boolean, T> work) {
        try {
            current.set(lease);
            return work.apply(lease, false);
        } finally {
            giveBack(lease);
        }
    }

    /** Waits in a queue. `attempt` gives null if it must be tried again later. */
    private synchronized Lease await(Deque<Caller> queue, Caller caller, Supplier<Lease> attempt) {
        queue.add(caller);
        try {
            while (true) {
                Lease lease = next(queue) == caller ? attempt.get() : null;
                if (lease != null) {
                    leases.add(lease);
                    return lease;
                }
                pause(caller.guard());
            }
        } finally {
            queue.remove(caller);
            notifyAll();
        }
    }

    /** First come, first served, but arrivals that look like a long call let the others pass. */
    private Caller next(Deque<Caller> queue) {
        if (queue == preempted || queue.size() == 1) {
            return queue.peek();
        }
        Set<Integer> longShapes = new HashSet<>();
        preempted.forEach(caller -> longShapes.add(caller.shape()));
        leases.stream().filter(Lease::isLong).forEach(each -> longShapes.add(each.caller.shape()));
        return queue.stream()
                .filter(caller -> !longShapes.contains(caller.shape()))
                .findFirst()
                .orElse(queue.peek());
    }

    private void pause(TerminationGuard guard) {
        guard.check();
        try {
            wait(TICK_MILLIS);
        } catch (InterruptedException error) {
            Thread.currentThread().interrupt();
            throw new DivGraphError("Interrupted while waiting for a Python process.");
        }
    }

    private Lease admit(Caller caller, long arrival) {
        int shortCalls = count(lease -> !lease.isLong());
        if (shortCalls >= WORKERS) {
            return null;
        }
        // While short calls keep the queue moving, waiting is quicker than starting a process.
        Worker worker = take(shortCalls == 0 || Lease.isLongSince(arrival));
        return worker == null ? null : new Lease(worker, caller, false);
    }

    private Lease readmit(Caller caller) {
        if (count(lease -> lease.seated) >= WORKERS && !breakStall()) {
            return null;
        }
        Worker worker = take(true);
        return worker == null ? null : new Lease(worker, caller, true);
    }

    /** A worker, or null. For an urgent call, a spare one is started or a long call preempted. */
    private Worker take(boolean urgent) {
        idle.removeIf(worker -> !worker.isAlive());
        if (idle.isEmpty() && urgent && leases.size() >= MAX_WORKERS) {
            preemptYoungest();
        }
        if (!idle.isEmpty()) {
            return idle.pop();
        }
        return leases.size() < (urgent ? MAX_WORKERS : WORKERS) ? new Worker() : null;
    }

    private void preemptYoungest() {
        Lease youngest = null;
        for (Lease lease : leases) {
            if (!lease.seated && lease.isLong()) {
                if (preempted.isEmpty() && count(each -> each.seated) < WORKERS) {
                    lease.seated = true;
                } else {
                    youngest = lease;
                }
            }
        }
        if (youngest != null) {
            takeBack(youngest);
        }
    }

    /**
     * If all seated calls wait for locks, one who waits for a seat may hold those: a deadlock that
     * Neo4j cannot see. The youngest gives up its seat, so that the holder can finish.
     */
    private boolean breakStall() {
        List<Lease> seated = leases.stream().filter(lease -> lease.seated).toList();
        return seated.stream().anyMatch(lease -> lease.nanosInCypher() > STALL_NANOS)
                && seated.stream().allMatch(Lease::waitsForLock)
                && takeBack(seated.get(seated.size() - 1));
    }

    private boolean takeBack(Lease lease) {
        boolean revoked = lease.revoke();
        if (revoked) {
            release(lease);
        }
        return revoked;
    }

    private synchronized void giveBack(Lease lease) {
        release(lease);
        try {
            if (idle.isEmpty() && leases.isEmpty()) {
                idle.push(new Worker()); // Keep one warm.
            }
        } catch (DivGraphError error) {
            // The next call meets the same failure, and has someone to report it to.
        }
    }

    private void release(Lease lease) {
        if (leases.remove(lease) && lease.worker.isAlive()) {
            idle.push(lease.worker);
        }
        notifyAll();
    }

    private int count(Predicate<Lease> test) {
        return (int) leases.stream().filter(test).count();
    }

    private void watch() {
        while (true) {
            try {
                LockSupport.parkNanos(TICK_MILLIS * 1_000_000L);
                for (Lease lease : leases) {
                    lease.worker.watch();
                }
                retireSpare();
            } catch (Throwable error) {
                // Such as a heap that some query has filled. Without this thread, no timeout fires.
            }
        }
    }

    private synchronized void retireSpare() {
        boolean tooMany = !idle.isEmpty() && idle.size() + leases.size() > WORKERS;
        if (tooMany && idle.getLast().nanosAtRest() > SPARE_NANOS) {
            idle.removeLast().kill();
        }
    }

    private synchronized void close() {
        idle.forEach(Worker::kill);
        leases.forEach(lease -> lease.worker.kill());
    }
}
