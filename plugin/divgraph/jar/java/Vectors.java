package divgraph;

import java.lang.reflect.Method;

/** Reads Cypher's VECTOR values, by reflection since Neo4j 5.26 has no such class. */
final class Vectors {
    private static final Class<?> TYPE = type();

    static boolean isVector(Object value) {
        return TYPE != null && TYPE.isInstance(value);
    }

    static double[] coordinates(Object vector) {
        try {
            var coordinates = new double[(int) TYPE.getMethod("dimensions").invoke(vector)];
            Method coordinate = TYPE.getMethod("doubleValue", int.class);
            for (int axis = 0; axis < coordinates.length; axis++) {
                coordinates[axis] = (double) coordinate.invoke(vector, axis);
            }
            return coordinates;
        } catch (ReflectiveOperationException error) {
            throw new DivGraphError("This Neo4j's VECTOR values cannot be read. Use toFloatList.");
        }
    }

    private static Class<?> type() {
        try {
            // The public interface, org.neo4j.graphdb.Vector, does not give the coordinates.
            return Class.forName("org.neo4j.values.storable.VectorValue");
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }
}
