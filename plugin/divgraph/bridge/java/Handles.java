package divgraph;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Values that Python only compares and hands back: dates, durations, points, relationships and the
 * like. They stay here and travel as numbers, so each keeps its exact type.
 */
final class Handles {
    private final List<Object> values = new ArrayList<>();
    private final Map<Object, Integer> numbers = new HashMap<>();

    int numberOf(Object value) {
        return numbers.computeIfAbsent(value, added -> {
            values.add(added);
            return values.size() - 1;
        });
    }

    Object valueOf(int number) {
        return values.get(number);
    }
}
