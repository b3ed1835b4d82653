package divgraph;

import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Properties;

/** What the installer wrote into the jar. A system property divgraph.NAME takes precedence. */
final class Settings {
    private static final Properties INSTALLED = installed();
    private static final int PROCESSORS = Runtime.getRuntime().availableProcessors();

    static final String BUILD = INSTALLED.getProperty("build");
    static final String PYTHON = get("python", null);
    static final String CACHE = get("cache", null);
    static final int WORKERS = positive("workers", Math.max(2, Math.min(8, PROCESSORS)));
    static final int HANG_SECONDS = positive("hangSeconds", 15);

    private static String get(String name, String otherwise) {
        return System.getProperty("divgraph." + name, INSTALLED.getProperty(name, otherwise));
    }

    private static int positive(String name, int otherwise) {
        String value = get(name, String.valueOf(otherwise));
        if (!value.matches("[1-9][0-9]{0,5}")) {
            throw new DivGraphError("divgraph." + name + " must be 1 or more, not " + value + ".");
        }
        return Integer.parseInt(value);
    }

    private static Properties installed() {
        try (var file = Settings.class.getResourceAsStream("installed.properties")) {
            var properties = new Properties();
            properties.load(new InputStreamReader(file, StandardCharsets.UTF_8));
            return properties;
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
