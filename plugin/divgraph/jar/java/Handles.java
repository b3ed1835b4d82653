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
    // A datetime with its two entries here. Only paths are larger, and their text grows with them.
    private static final int BYTES_EACH = 170;

    private final List<Object> values = new ArrayList<>();
    private final Map<Object, Integer> numbers = new HashMap<>();
    private final Heap heap;

    Handles(Heap heap) {
        this.heap = heap;
    }

    int numberOf(Object value, String text) {
        return numbers.computeIfAbsent(value, added -> {
            heap.reserve(BYTES_EACH + text.length());
            values.add(added);
            return values.size() - 1;
        });
    }

    Object valueOf(int number) {
        return values.get(number);
    }
}
