package divgraph;

import java.util.stream.Stream;
import org.neo4j.procedure.Description;
import org.neo4j.procedure.Mode;
import org.neo4j.procedure.NotThreadSafe;
import org.neo4j.procedure.Procedure;

/** The signature of the function in divgraph/bridge/procedures.py. */
public class VersionProcedure extends Bridge {
    public record Version(String version, String python) {}

    @Procedure(name = "divgraph.version", mode = Mode.READ)
    @NotThreadSafe
    @Description("The versions of divgraph and of its Python. It answers if the plugin works.")
    public Stream<Version> version() {
        return readCall(Version.class, "bridge.version");
    }
}
