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

/** The signatures of the functions in divgraph/rank/procedures.py. */
public class RankProcedures extends Bridge {
    public record Pick(
            Node node,
            Long rank,
            Double score,
            Double gain,
            Long covers,
            List<Node> covered,
            Node via,
            List<Node> replaces,
            Map<String, Object> properties) {}

    public record Written(String name, Long picks, Map<String, Object> metrics) {}

    public record Stats(Long picks, Map<String, Object> metrics) {}

    public record Dropped(String name, Boolean dropped) {}

    @Procedure(name = "divgraph.rank.stream", mode = Mode.READ)
    @NotThreadSafe
    @Description("Picks k nodes that are relevant and stand for all the candidates, in pick order.")
    public Stream<Pick> stream(@Name("config") MapValue config) {
        return readCall(Pick.class, "rank.stream", config);
    }

    @Procedure(name = "divgraph.rank.write", mode = Mode.WRITE)
    @NotThreadSafe
    @Description("Stores a diversified list as RANKED relationships, replacing any of that name.")
    public Stream<Written> write(@Name("name") String name, @Name("config") MapValue config) {
        return writeCall(Written.class, "rank.write", name, config);
    }

    @Procedure(name = "divgraph.rank.stats", mode = Mode.READ)
    @NotThreadSafe
    @Description("Measures a diversified list beside the plain top k, and stores nothing.")
    public Stream<Stats> stats(@Name("config") MapValue config) {
        return readCall(Stats.class, "rank.stats", config);
    }

    @Procedure(name = "divgraph.rank.drop", mode = Mode.WRITE)
    @NotThreadSafe
    @Description("Deletes a stored ranking. The nodes that it ranked stay.")
    public Stream<Dropped> drop(@Name("name") String name) {
        return writeCall(Dropped.class, "rank.drop", name);
    }
}
