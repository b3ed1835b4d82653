package divgraph;

import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.neo4j.graphdb.Transaction;
import org.neo4j.logging.Log;
import org.neo4j.procedure.Context;
import org.neo4j.procedure.TerminationGuard;
import org.neo4j.procedure.memory.ProcedureMemory;
import org.neo4j.values.storable.Value;
import org.neo4j.values.virtual.MapValue;

/**
 * The base of each class of procedures, all of whose work is done in Python. They run Cypher in the
 * caller's transaction, which the parallel runtime cannot, so each must be marked NotThreadSafe.
 */
public abstract class Bridge {
    static final Pool POOL = new Pool();

    @Context public Transaction transaction;
    @Context public TerminationGuard guard;
    @Context public ProcedureMemory memory;
    @Context public Log log;

    protected <R extends Record> Stream<R> readCall(
            Class<R> row, String name, Object... arguments) {
        return call(row, name, arguments, false);
    }

    protected <R extends Record> Stream<R> writeCall(
            Class<R> row, String name, Object... arguments) {
        return call(row, name, arguments, true);
    }

    /** Runs a procedure's Python function, and makes a record of each dict that it yields. */
    private <R extends Record> Stream<R> call(
            Class<R> row, String name, Object[] arguments, boolean mayWrite) {
        RecordComponent[] columns = row.getRecordComponents();
        List<String> names = Arrays.stream(columns).map(RecordComponent::getName).toList();
        var heap = new Heap(memory, "this call's result, or the parameters of its statements");
        try {
            // All rows are taken at once, so that a slow reader does not keep a worker.
            List<?> rows = POOL.use(guard, shape(name, arguments), (lease, nested) -> {
                try (var call = new Call(this, lease, mayWrite, heap)) {
                    return call.run(name, names, arguments, nested);
                }
            });
            return rows.stream()
                    .map(values -> record(row, columns, (List<?>) values))
                    .onClose(heap::close);
        } catch (RuntimeException | Error error) {
            heap.close();
            throw error;
        }
    }

    /** A hash of the procedure and its options. Lists and maps, which may be huge, are left out. */
    private static int shape(String name, Object[] arguments) {
        var options = new HashMap<String, Object>();
        for (Object argument : arguments) {
            if (argument instanceof MapValue config) {
                config.foreach((key, each) -> options.put(key, each instanceof Value ? each : 0));
            }
        }
        return Objects.hash(name, options);
    }

    private static <R> R record(Class<R> row, RecordComponent[] columns, List<?> values) {
        Object[] fields = values.toArray();
        for (int place = 0; place < fields.length; place++) {
            if (columns[place].getType() == Double.class && fields[place] instanceof Long whole) {
                fields[place] = whole.doubleValue();
            }
        }
        try {
            return row.cast(row.getConstructors()[0].newInstance(fields));
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException(error);
        }
    }
}
