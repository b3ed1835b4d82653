package divgraph;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.neo4j.graphdb.ExecutionPlanDescription;
import org.neo4j.graphdb.Node;
import org.neo4j.graphdb.QueryExecutionException;
import org.neo4j.graphdb.Result;

/** One procedure call: answers Python's requests, in the caller's transaction, until it is done. */
final class Call {
    private static final int BATCH_BYTES = 256 * 1024;

    /** An open result. Given `columns`, only those travel, and the first as a node's id. */
    private record Cursor(Result result, List<?> columns) {}

    private final Bridge caller;
    private final Worker worker;
    private final Handles handles = new Handles();
    private final Map<Object, Cursor> open = new HashMap<>();
    private RuntimeException neo4jFailure;

    Call(Bridge caller, Worker worker) {
        this.caller = caller;
        this.worker = worker;
    }

    List<?> run(String name, Object[] arguments) {
        List<?> last = converse(message("call", name, arguments));
        if (neo4jFailure != null) {
            throw neo4jFailure;
        }
        if (last.get(0).equals("error")) {
            if (last.get(2) instanceof String traceback) {
                caller.log.error("divgraph.%s failed:%n%s", name, traceback);
            }
            throw new DivGraphError((String) last.get(1));
        }
        open.values().forEach(cursor -> cursor.result().close());
        return (List<?>) last.get(1);
    }

    private List<?> converse(Encoder message) {
        try {
            while (true) {
                var bytes = worker.exchange(message.bytes(), caller.guard);
                var request = (List<?>) new Decoder(bytes, handles, caller.transaction).read();
                if (request.get(0).equals("done") || request.get(0).equals("error")) {
                    return request;
                }
                message = answerOrRefuse(request);
            }
        } catch (RuntimeException | Error error) {
            worker.kill(); // It is in the middle of a conversation that nobody will continue.
            throw error;
        }
    }

    private Encoder answerOrRefuse(List<?> request) {
        try {
            return answer(request);
        } catch (RuntimeException error) {
            String code =
                    error instanceof QueryExecutionException failure ? failure.getStatusCode() : "";
            if (code.equals("Neo.ClientError.Statement.EntityNotFound")) {
                neo4jFailure = new Outdated(error.getMessage());
            } else if (!code.startsWith("Neo.ClientError.Statement.")) {
                neo4jFailure = error;
            }
            return message("refused", error.getMessage());
        }
    }

    private Encoder answer(List<?> request) {
        return switch ((String) request.get(0)) {
            case "run" -> {
                Result result = execute("", request.get(2), request.get(3));
                open.put(request.get(1), new Cursor(result, (List<?>) request.get(4)));
                yield batch(request.get(1));
            }
            case "more" -> batch(request.get(1));
            case "explain" -> {
                try (Result plan = execute("EXPLAIN ", request.get(1), request.get(2))) {
                    var operators = new ArrayList<List<Object>>();
                    Boolean writes = switch (plan.getQueryExecutionType().queryType()) {
                        case READ_ONLY -> false;
                        case READ_WRITE, WRITE -> true;
                        default -> null;
                    };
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
        var message = new Encoder(handles).startList(3).write("rows").startList(0);
        int header = message.size();
        int count = 0;
        for (; message.size() < BATCH_BYTES && result.hasNext(); count++) {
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
        return message.setListSize(header, count).write(more);
    }

    private Encoder message(Object... parts) {
        return new Encoder(handles).write(parts);
    }
}
