package divgraph;

import org.neo4j.kernel.api.exceptions.Status;
import org.neo4j.procedure.memory.ProcedureMemory;
import org.neo4j.procedure.memory.ProcedureMemoryTracker;

/**
 * Heap that a call holds for one purpose. It counts towards Neo4j's limits on the memory of
 * transactions, so a call that would exhaust the heap is refused first.
 */
final class Heap implements AutoCloseable {
    private final ProcedureMemoryTracker tracker;
    private final String purpose;
    private long reserved;

    Heap(ProcedureMemory memory, String purpose) {
        this.tracker = memory.newTracker();
        this.purpose = purpose;
    }

    void reserve(long bytes) {
        try {
            tracker.allocateHeap(bytes);
            reserved += bytes;
        } catch (RuntimeException error) {
            if (error instanceof Status.HasStatus refusal) {
                throw new Retryable(refusal.status(), "The server has too little heap for "
                        + purpose + ". Ask for less at once, or use divgraph from Python. "
                        + error.getMessage());
            }
            throw error;
        }
    }

    void release() {
        tracker.releaseHeap(reserved);
        reserved = 0;
    }

    @Override
    public void close() {
        tracker.close();
    }
}
