package divgraph;

import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.neo4j.graphdb.Transaction;
import org.neo4j.logging.Log;
import org.neo4j.procedure.Context;
import org.neo4j.procedure.TerminationGuard;

/** The base of each class of procedures, all of whose work is done in Python. */
public abstract class Bridge {
    private static final Pool POOL = new Pool();

    @Context public Transaction transaction;
    @Context public TerminationGuard guard;
    @Context public Log log;

    /** Runs a procedure's Python function, and makes a record of each dict that it yields. */
    protected <R extends Record> Stream<R> call(Class<R> row, String name, Object... arguments) {
        // All rows are taken at once, so that a slow reader does not keep a worker.
        List<?> rows = POOL.use(guard, worker -> new Call(this, worker).run(name, arguments));
        RecordComponent[] columns = row.getRecordComponents();
        return rows.stream().map(values -> record(row, columns, (Map<?, ?>) values));
    }

    private static <R> R record(Class<R> row, RecordComponent[] columns, Map<?, ?> values) {
        Object[] fields = Arrays.stream(columns).map(column -> field(column, values)).toArray();
        try {
            return row.cast(row.getConstructors()[0].newInstance(fields));
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException(error);
        }
    }

    private static Object field(RecordComponent column, Map<?, ?> values) {
        Object value = values.get(column.getName());
        boolean widens = column.getType() == Double.class && value instanceof Long;
        return widens ? (Object) ((Long) value).doubleValue() : value;
    }
}
