package divgraph;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.neo4j.graphdb.Transaction;
import org.neo4j.graphdb.schema.ConstraintType;
import org.neo4j.graphdb.schema.IndexDefinition;
import org.neo4j.graphdb.schema.IndexSetting;
import org.neo4j.graphdb.schema.IndexType;

/** What Cypher's SHOW commands would tell, which Neo4j forbids inside a procedure. */
final class Catalogue {
    static List<String> labelsWithUniqueKeys(Transaction transaction) {
        var labels = new ArrayList<String>();
        for (var constraint : transaction.schema().getConstraints()) {
            if (constraint.isConstraintType(ConstraintType.UNIQUENESS)
                    || constraint.isConstraintType(ConstraintType.NODE_KEY)) {
                labels.add(constraint.getLabel().name());
            }
        }
        return labels;
    }

    /** The fields of an Index in divgraph/store/runner.py, for each index. */
    static List<List<Object>> indexes(Transaction transaction) {
        var rows = new ArrayList<List<Object>>();
        for (var index : transaction.schema().getIndexes()) {
            IndexType type = index.getIndexType();
            if (type != IndexType.LOOKUP) {
                var properties = new ArrayList<String>();
                index.getPropertyKeys().forEach(properties::add);
                rows.add(Arrays.asList(index.getName(), type.name(), labels(index), properties,
                        vectorSetting(index, IndexSetting.vector_Dimensions()),
                        vectorSetting(index, IndexSetting.vector_Similarity_Function())));
            }
        }
        return rows;
    }

    private static List<String> labels(IndexDefinition index) {
        if (!index.isNodeIndex()) {
            return null;
        }
        var labels = new ArrayList<String>();
        index.getLabels().forEach(label -> labels.add(label.name()));
        return labels;
    }

    private static Object vectorSetting(IndexDefinition index, IndexSetting setting) {
        boolean isVector = index.getIndexType() == IndexType.VECTOR;
        return isVector ? index.getIndexConfiguration().get(setting) : null;
    }
}
