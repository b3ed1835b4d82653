package divgraph;

/** A failure whose message is written for the caller. */
final class DivGraphError extends RuntimeException {
    private static final long serialVersionUID = 1;

    DivGraphError(String message) {
        super(message);
    }
}
