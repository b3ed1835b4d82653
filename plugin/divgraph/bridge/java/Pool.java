package divgraph;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.neo4j.procedure.TerminationGuard;

/** A few warm Python processes, each lent to one call at a time. */
final class Pool {
    private static final int TICK_MILLIS = 100;

    private final Semaphore permits = new Semaphore(Settings.WORKERS, true);
    private final Deque<Worker> idle = new ArrayDeque<>();
    private final Set<Worker> busy = ConcurrentHashMap.newKeySet();
    private final ThreadLocal<Worker> lent = new ThreadLocal<>();

    Pool() {
        var watchdog = new Thread(this::watch, "divgraph-watchdog");
        watchdog.setDaemon(true);
        watchdog.start();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    <T> T use(TerminationGuard guard, Function<Worker, T> work) {
        // A query that itself calls divgraph shares its caller's worker, which is waiting for it.
        if (lent.get() != null) {
            return work.apply(lent.get());
        }
        while (!acquire()) {
            guard.check();
            Worker extra = takeIfAllAreBlocked();
            if (extra != null) {
                return lend(extra, work);
            }
        }
        try {
            return lend(take(), work);
        } finally {
            permits.release();
        }
    }

    private boolean acquire() {
        try {
            return permits.tryAcquire(TICK_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException error) {
            Thread.currentThread().interrupt();
            throw new DivGraphError("Interrupted while waiting for a Python process.");
        }
    }

    private <T> T lend(Worker worker, Function<Worker, T> work) {
        lent.set(worker);
        try {
            return work.apply(worker);
        } finally {
            lent.remove();
            giveBack(worker);
        }
    }

    private synchronized Worker take() {
        idle.removeIf(worker -> !worker.isAlive());
        Worker worker = idle.isEmpty() ? new Worker() : idle.pop();
        worker.markProgress();
        busy.add(worker);
        return worker;
    }

    /** They may all wait for a lock that this caller holds: a deadlock that Neo4j cannot see. */
    private synchronized Worker takeIfAllAreBlocked() {
        return !busy.isEmpty() && busy.stream().allMatch(Worker::isBlockedInCypher) ? take() : null;
    }

    private synchronized void giveBack(Worker worker) {
        busy.remove(worker);
        if (worker.isAlive() && idle.size() + busy.size() < Settings.WORKERS) {
            idle.push(worker);
        } else {
            worker.kill();
            keepOneWarm();
        }
    }

    private synchronized void keepOneWarm() {
        try {
            if (idle.isEmpty() && busy.isEmpty()) {
                idle.push(new Worker());
            }
        } catch (DivGraphError error) {
            // The next call meets the same failure, and has someone to report it to.
        }
    }

    private void watch() {
        while (true) {
            busy.forEach(Worker::watch);
            LockSupport.parkNanos(TICK_MILLIS * 1_000_000L);
        }
    }

    private synchronized void close() {
        idle.forEach(Worker::kill);
        busy.forEach(Worker::kill);
    }
}
