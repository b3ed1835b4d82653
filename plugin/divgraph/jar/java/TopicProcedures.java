package divgraph;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.neo4j.graphdb.Node;
import org.neo4j.procedure.Description;
import org.neo4j.procedure.Mode;
import org.neo4j.procedure.Name;
import org.neo4j.procedure.NotThreadSafe;
import org.neo4j.procedure.Procedure;
import org.neo4j.values.virtual.MapValue;

/** The signatures of the functions in divgraph/topics/procedures.py. */
public class TopicProcedures extends Bridge {
    public record Fit(
            String name, String fitId, Long documents, Long skipped, Long topics, Long features) {}

    public record Prediction(
            Long index, Node node, Long rank, Node topic, Double distance, Double margin) {}

    public record Labelling(String name, String fitId, Long labelled, Long skipped) {}

    public record Evaluation(
            String name, Long trained, Long tested, Long skipped, Double loss, Double accuracy,
            Double flatLoss, Double flatAccuracy, List<Map<String, Object>> confusions) {}

    public record Dropped(String name, Boolean dropped) {}

    @Procedure(name = "divgraph.topics.fit", mode = Mode.WRITE)
    @NotThreadSafe
    @Description("Learns from the documents that have topics, and stores the model under the name.")
    public Stream<Fit> fit(
            @Name("name") String name,
            @Name(value = "config", defaultValue = "{}") MapValue config) {
        return writeCall(Fit.class, "topics.fit", name, config);
    }

    @Procedure(name = "divgraph.topics.predict", mode = Mode.READ)
    @NotThreadSafe
    @Description("Gives the k nearest topics of each of the texts, vectors or nodes.")
    public Stream<Prediction> predict(
            @Name("name") String name, @Name("config") MapValue config) {
        return readCall(Prediction.class, "topics.predict", name, config);
    }

    @Procedure(name = "divgraph.topics.write", mode = Mode.WRITE)
    @NotThreadSafe
    @Description("Gives a LABELED_AS relationship to each document that needs one.")
    public Stream<Labelling> write(
            @Name("name") String name,
            @Name(value = "config", defaultValue = "{}") MapValue config) {
        return writeCall(Labelling.class, "topics.write", name, config);
    }

    @Procedure(name = "divgraph.topics.evaluate", mode = Mode.READ)
    @NotThreadSafe
    @Description("Measures loss and accuracy on held-out documents, beside a flat classifier.")
    public Stream<Evaluation> evaluate(
            @Name("name") String name,
            @Name(value = "config", defaultValue = "{}") MapValue config) {
        return readCall(Evaluation.class, "topics.evaluate", name, config);
    }

    @Procedure(name = "divgraph.topics.drop", mode = Mode.WRITE)
    @NotThreadSafe
    @Description("Deletes a topic model and its labels.")
    public Stream<Dropped> drop(@Name("name") String name) {
        return writeCall(Dropped.class, "topics.drop", name);
    }
}
