package divgraph;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.neo4j.graphdb.ExecutionPlanDescription;
import org.neo4j.graphdb.Node;
import org.neo4j.graphdb.QueryExecutionException;
import org.neo4j.graphdb.Result;
import org.neo4j.kernel.api.exceptions.Status;

/** One procedure call: answers Python's requests, in the caller's transaction, until it is done. */
final class Call implements AutoCloseable {
    private static final int BATCH_BYTES = 256 * 1024;

    // Which statements write. Asking Neo4j each time would slow a small call.
    private static final Map<Object, Boolean> WRITES = new ConcurrentHashMap<>();
    private static final int MAX_REMEMBERED = 500;
    private static final int MAX_REMEMBERED_LENGTH = 4000;

    /** An open result. Given `columns`, only those travel, and the first as a node's id. */
    private record Cursor(Result result, List<?> columns) {}

    private final Bridge caller;
    private final Lease lease;
    private final boolean mayWrite;
    private final Heap incoming;
    private final Heap outgoing;
    private final Heap kept;
    private final Handles handles;
    private final Map<Object, Cursor> open = new HashMap<>();
    private RuntimeException failure; // Of any statement.
    private RuntimeException neo4jFailure; // One that is not the statement's own fault.

    /** `incoming` accounts for Python's latest message, so in the end for the result. */
    Call(Bridge caller, Lease lease, boolean mayWrite, Heap incoming) {
        this.caller = caller;
        this.lease = lease;
        this.mayWrite = mayWrite;
        this.incoming = incoming;
        outgoing = new Heap(caller.memory, "this call's arguments, or a row that it reads");
        kept = new Heap(caller.memory, "so many distinct dates, points or relationships");
        handles = new Handles(kept);
    }

    /** The procedure's rows, each a list of the values of these columns. */
    List<?> run(String name, List<String> columns, Object[] arguments, boolean nested) {
        List<?> last = converse(encoder(true)
                .write(new Object[] {nested ? "nested" : "call", name, columns, arguments}));
        if (neo4jFailure != null) {
            throw neo4jFailure;
        }
        if (last.get(0).equals("error")) {
            if (last.get(2) instanceof String traceback) {
                caller.log.error("divgraph.%s failed:%n%s", name, traceback);
            }
            throw new DivGraphError((String) last.get(1));
        }
        closeCursors();
        return (List<?>) last.get(1);
    }

    @Override
    public void close() {
        outgoing.close();
        kept.close();
    }

    private void closeCursors() {
        open.values().forEach(cursor -> cursor.result().close());
    }

    private List<?> converse(Encoder message) {
        try {
            while (true) {
                List<?> request = exchange(message);
                if (request.get(0).equals("done") || request.get(0).equals("error")) {
                    return request;
                }
                message = answerOrRefuse(request);
            }
        } catch (Lease.Preempted preempted) {
            if (failure != null) {
                throw failure; // It has ended the transaction, so the call cannot start again.
            }
            closeCursors();
            throw preempted;
        } catch (RuntimeException | Error error) {
            lease.killWorker();
            throw error;
        }
    }

    private List<?> exchange(Encoder message) {
        return lease.exchange(message, input -> {
            incoming.release();
            return (List<?>) new Decoder(input, handles, incoming, caller.transaction).read();
        });
    }

    private Encoder answerOrRefuse(List<?> request) {
        try {
            return answer(request);
        } catch (Lease.Preempted preempted) {
            throw preempted;
        } catch (RuntimeException error) {
            String code =
                    error instanceof QueryExecutionException cause ? cause.getStatusCode() : "";
            if (code.equals("Neo.ClientError.Statement.EntityNotFound")) {
                neo4jFailure = new Retryable(Status.Transaction.Outdated,
                        "Another transaction has deleted what this one was using. Try again. "
                                + error.getMessage());
            } else if (!code.startsWith("Neo.ClientError.Statement.")) {
                neo4jFailure = error;
            }
            // Neo4j may quote a string that is not valid Unicode.
            var text = new String(String.valueOf(error.getMessage()).getBytes(UTF_8), UTF_8);
            failure = neo4jFailure != null
                    ? neo4jFailure
                    : new DivGraphError("Neo4j refused the query: " + text);
            return message("refused", text);
        }
    }

    private Encoder answer(List<?> request) {
        return switch ((String) request.get(0)) {
            case "run" -> {
                if (mayWrite && !lease.writes && writes(request.get(2), request.get(3))) {
                    Bridge.POOL.beforeWriting(lease);
                }
                Result result = execute("", request.get(2), request.get(3));
                open.put(request.get(1), new Cursor(result, (List<?>) request.get(4)));
                yield batch(request.get(1));
            }
            case "more" -> batch(request.get(1));
            case "explain" -> {
                try (Result plan = execute("EXPLAIN ", request.get(1), request.get(2))) {
                    var operators = new ArrayList<List<Object>>();
                    Boolean writes = writes(plan);
                    if (writes == null) {
                        addOperators(plan.getExecutionPlanDescription(), operators);
                    }
                    yield message("plan", plan.columns(), writes, operators);
                }
            }
            case "unique" -> message("labels", Catalogue.labelsWithUniqueKeys(caller.transaction));
            case "indexes" -> message("indexes", Catalogue.indexes(caller.transaction));
            default -> throw new IllegalArgumentException("Unknown request " + request.get(0));
        };
    }

    private boolean writes(Object statement, Object parameters) {
        Boolean writes = WRITES.get(statement);
        if (writes == null) {
            try (Result plan = execute("EXPLAIN ", statement, parameters)) {
                writes = Boolean.TRUE.equals(writes(plan));
            }
            if (WRITES.size() >= MAX_REMEMBERED) {
                WRITES.clear();
            }
            if (statement.toString().length() <= MAX_REMEMBERED_LENGTH) {
                WRITES.put(statement, writes);
            }
        }
        return writes;
    }

    /** Null if the statement calls a DBMS procedure: Neo4j then does not say. */
    private static Boolean writes(Result plan) {
        return switch (plan.getQueryExecutionType().queryType()) {
            case READ_ONLY -> false;
            case READ_WRITE, WRITE -> true;
            default -> null;
        };
    }

    private static void addOperators(ExecutionPlanDescription plan, List<List<Object>> operators) {
        operators.add(List.of(plan.getName(), plan.getArguments().getOrDefault("Details", "")));
        plan.getChildren().forEach(child -> addOperators(child, operators));
    }

    @SuppressWarnings("unchecked")
    private Result execute(String prefix, Object statement, Object parameters) {
        return caller.transaction.execute(prefix + statement, (Map<String, Object>) parameters);
    }

    /** The message ["rows", the next rows, whether there are more]. */
    @SuppressWarnings("removal") // A node's getId is what Cypher's id() gives.
    private Encoder batch(Object number) {
        Cursor cursor = open.get(number);
        Result result = cursor.result();
        boolean asIds = cursor.columns() != null;
        List<?> columns = asIds ? cursor.columns() : result.columns();
        var message = encoder(false).startList(3).write("rows");
        ByteBuffer size = message.startListOfUnknownSize();
        int count = 0;
        for (; message.size() < BATCH_BYTES && result.hasNext(); count++) {
            lease.check();
            Map<String, Object> row = result.next();
            message.startList(columns.size());
            for (int place = 0; place < columns.size(); place++) {
                Object value = row.get(columns.get(place));
                if (asIds && place == 0) {
                    value = value instanceof Node node ? node.getId() : -1;
                }
                message.write(value);
            }
        }
        boolean more = result.hasNext();
        if (!more) {
            open.remove(number).result().close();
        }
        size.putInt(count);
        return message.write(more);
    }

    private Encoder message(Object... parts) {
        return encoder(false).write(parts);
    }

    private Encoder encoder(boolean forArguments) {
        return new Encoder(handles, outgoing, caller.transaction, forArguments);
    }
}
