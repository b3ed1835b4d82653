import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.neo4j.configuration.connectors.BoltConnector;
import org.neo4j.dbms.api.DatabaseManagementService;
import org.neo4j.dbms.api.DatabaseManagementServiceBuilder;

/** Gives the user neo4j the password on standard input. Embedded, Neo4j opens no port. */
public final class ResetPassword {
    public static void main(String[] arguments) throws IOException {
        Path home = Path.of(arguments[0]);
        String password = new String(System.in.readAllBytes(), UTF_8);
        DatabaseManagementService service = new DatabaseManagementServiceBuilder(home)
                .loadPropertiesFromFile(home.resolve("conf/neo4j.conf"))
                .setConfig(BoltConnector.enabled, false)
                .build();
        try {
            // Unlike ALTER, this also works if the user was renamed or dropped.
            service.database("system").executeTransactionally(
                    "CREATE OR REPLACE USER neo4j SET PASSWORD $password CHANGE NOT REQUIRED",
                    Map.of("password", password));
        } finally {
            service.shutdown();
        }
    }
}
