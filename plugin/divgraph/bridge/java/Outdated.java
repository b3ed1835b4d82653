package divgraph;

import org.neo4j.kernel.api.exceptions.Status;

/** Another client has deleted what a call was using. The status makes drivers try again. */
final class Outdated extends RuntimeException implements Status.HasStatus {
    private static final long serialVersionUID = 1;

    Outdated(String message) {
        super("Another transaction has deleted what this one was using. Try again. " + message);
    }

    @Override
    public Status status() {
        return Status.Transaction.Outdated;
    }
}
