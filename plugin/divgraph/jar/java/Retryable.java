package divgraph;

import org.neo4j.kernel.api.exceptions.Status;

/** A failure whose status makes drivers try the transaction again. */
final class Retryable extends RuntimeException implements Status.HasStatus {
    private static final long serialVersionUID = 1;

    private final transient Status status;

    Retryable(Status status, String message) {
        super(message);
        this.status = status;
    }

    @Override
    public Status status() {
        return status;
    }
}
