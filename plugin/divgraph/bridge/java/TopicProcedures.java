package divgraph;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.neo4j.graphdb.Node;
import org.neo4j.procedure.Description;
import org.neo4j.procedure.Mode;
import org.neo4j.procedure.Name;
import org.neo4j.procedure.Procedure;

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
    @Description("Learns from the documents that have topics, and stores the model under the name.")
    public Stream<Fit> fit(
            @Name("name") String name,
            @Name(value = "config", defaultValue = "{}") Map<String, Object> config) {
        return call(Fit.class, "topics.fit", name, config);
    }

    @Procedure(name = "divgraph.topics.predict", mode = Mode.READ)
    @Description("Gives the k nearest topics of each of the texts, vectors or nodes.")
    public Stream<Prediction> predict(
            @Name("name") String name, @Name("config") Map<String, Object> config) {
        return call(Prediction.class, "topics.predict", name, config);
    }

    @Procedure(name = "divgraph.topics.write", mode = Mode.WRITE)
    @Description("Gives a LABELED_AS relationship to each document that needs one.")
    public Stream<Labelling> write(
            @Name("name") String name,
            @Name(value = "config", defaultValue = "{}") Map<String, Object> config) {
        return call(Labelling.class, "topics.write", name, config);
    }

    @Procedure(name = "divgraph.topics.evaluate", mode = Mode.READ)
    @Description("Measures loss and accuracy on held-out documents, beside a flat classifier.")
    public Stream<Evaluation> evaluate(
            @Name("name") String name,
            @Name(value = "config", defaultValue = "{}") Map<String, Object> config) {
        return call(Evaluation.class, "topics.evaluate", name, config);
    }

    @Procedure(name = "divgraph.topics.drop", mode = Mode.WRITE)
    @Description("Deletes a topic model and its labels.")
    public Stream<Dropped> drop(@Name("name") String name) {
        return call(Dropped.class, "topics.drop", name);
    }
}
